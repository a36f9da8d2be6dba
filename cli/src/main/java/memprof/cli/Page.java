package memprof.cli;

import java.util.List;

/**
 * The blocks that a report for people is made of, so that one report serves as text and as
 * Markdown. Every argument is plain text, which the page makes safe.
 */
interface Page {
  void heading(String text);

  void paragraph(String text);

  /** The sentence that the reader came for. */
  void conclusion(Terminal.Style style, String text);

  void list(List<String> items);

  /** Takes {@link TextTable}'s alignments, and rows of that many cells. */
  void table(String alignments, String[] heading, List<String[]> rows);
}
