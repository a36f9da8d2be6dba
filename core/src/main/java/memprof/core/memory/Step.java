package memprof.core.memory;

/** One tick of a run. Buffers count their lifetimes in steps. */
public record Step(Stage stage, String label) {
  /** The part of a run that a step belongs to. */
  public enum Stage {
    SETUP,
    FORWARD,
    BACKWARD,
    UPDATE,
    /** A pass of a resident test net. */
    TEST
  }
}
