package memprof.formats.nntrainer;

import java.util.List;
import java.util.Map;
import memprof.core.InputException;

/** A layer in the graph: a section of the file, or one that NNTrainer inserts. */
record Node(Section section, LayerRule rule, List<Connection> inputs) {
  /** One output of a layer: {@code cut(1)}. */
  record Connection(String layer, int output) {
    @Override
    public String toString() {
      return layer + "(" + output + ")";
    }
  }

  /** A layer that the file implies, placed where {@code cause} is written. */
  static Node implied(String name, String type, Node cause, Connection input) {
    Section section = new Section(name, cause.section().position(), Map.of()).with("type", type);
    return new Node(section, LayerRules.of(section), List.of(input));
  }

  String name() {
    return section.name();
  }

  String type() {
    return rule.type();
  }

  boolean trainable() {
    return section.flag("trainable", true);
  }

  Node reading(List<Connection> others) {
    return new Node(section, rule, others);
  }

  /** Names this layer in a fault, and places it here unless it has a place. */
  static InputException blame(Section section, InputException fault) {
    return fault.about("layer '" + section.name() + "'").at(section.position());
  }
}
