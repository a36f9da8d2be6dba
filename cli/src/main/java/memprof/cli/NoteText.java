package memprof.cli;

import memprof.core.Note;

/** A note as a sentence that begins with its level. */
final class NoteText {
  private NoteText() {}

  static String of(Note note) {
    return switch (note.level()) {
      case ASSUMPTION -> note.text();
      case WARNING -> "Warning: " + note.text();
      case INCOMPLETE -> "Incomplete: " + note.text();
    };
  }
}
