package memprof.core.plan;

import java.util.Locale;

/** A way to save memory. The lower-case names are the keys of the JSON report's {@code plans}. */
public enum Planner {
  RELEASE("Release"),
  TWO_ENDED("Two-ended"),
  SHARED_GRADIENTS("Shared gradients"),
  ARENA("Arena"),
  RECOMPUTE("Recompute");

  private final String label;

  Planner(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
