package memprof.core.definition;

import java.util.List;

/** What {@code --dim} binds a symbolic dimension to: a number plus other dimensions. */
public record DimensionSum(long constant, List<String> names) {
  public DimensionSum {
    names = List.copyOf(names);
  }

  public static DimensionSum of(long value) {
    return new DimensionSum(value, List.of());
  }
}
