package memprof.formats.onnx.infer;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import memprof.core.Note;
import memprof.core.Words;
import memprof.formats.onnx.model.NodeDef;

/** Collects the nodes that need a note, so that each kind of note is printed once. */
final class Findings {
  /** A note, in which {@code %s} stands for the nodes. */
  enum Finding {
    UPPER_BOUND(
        Note.Level.ASSUMPTION,
        "Sizes that depend on the data take their upper bound, at %s; --shape sets another."),
    UNBOUNDED(
        Note.Level.INCOMPLETE,
        "Nothing in the file bounds the size of %s; give its output's with --shape."),
    DECLARED(
        Note.Level.ASSUMPTION,
        "No rule can derive the shape of %s, so the one that the file declares is used; --shape"
            + " sets another."),
    UNKNOWN_OPERATOR(
        Note.Level.INCOMPLETE,
        "memprof has no rule for %s. Its outputs take the shapes that the file declares or --shape"
            + " gives, and what it needs inside is not counted."),
    UNEVEN_BRANCHES(
        Note.Level.ASSUMPTION,
        "The branches of %s give different shapes, so the larger is used; --shape sets another."),
    INVALID_BRANCH(
        Note.Level.INCOMPLETE,
        "One branch of %s is not valid at these input shapes, so only the other is counted."),
    MERGED_BATCH(
        Note.Level.ASSUMPTION,
        "The file does not show which axis takes the batch at %s. Every size grows in step with the"
            + " batch, but the shapes shown there may differ from a new export's.");

    private final Note.Level level;
    private final String text;

    Finding(Note.Level level, String text) {
      this.level = level;
      this.text = text;
    }
  }

  private final Map<Finding, Set<String>> subjects = new TreeMap<>();

  void add(Finding finding, NodeDef node) {
    subjects
        .computeIfAbsent(finding, key -> new LinkedHashSet<>())
        .add(finding == Finding.UNKNOWN_OPERATOR ? node.qualifiedOp() : node.name());
  }

  List<Note> notes() {
    List<Note> notes = new ArrayList<>();
    subjects.forEach(
        (finding, names) ->
            notes.add(new Note(finding.level, finding.text.replace("%s", Words.someOf(names)))));
    return notes;
  }
}
