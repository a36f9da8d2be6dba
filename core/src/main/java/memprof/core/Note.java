package memprof.core;

/** A sentence that the report must print. An assumption names the option that changes it. */
public record Note(Level level, String text) {
  /** Why the note is there. */
  public enum Level {
    /** Something taken for granted, or worth knowing to read the figures. */
    ASSUMPTION,
    /** A risk, even when the net fits. */
    WARNING,
    /** Part of the net can't be seen: the figures are lower bounds, and nothing "fits". */
    INCOMPLETE
  }

  public static Note assumption(String text) {
    return new Note(Level.ASSUMPTION, text);
  }

  public static Note warning(String text) {
    return new Note(Level.WARNING, text);
  }

  public static Note incomplete(String text) {
    return new Note(Level.INCOMPLETE, text);
  }
}
