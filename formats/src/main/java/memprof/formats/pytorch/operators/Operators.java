package memprof.formats.pytorch.operators;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import memprof.formats.onnx.graph.Node;
import memprof.formats.pytorch.eager.Tensor;

/** The table of rules, by operator. */
public final class Operators {
  private static final Operators TABLE = new Operators();

  private final Map<String, Rule> rules = new HashMap<>();

  private Operators() {
    Activations.register(this);
    Arithmetic.register(this);
    Attention.register(this);
    Convolutions.register(this);
    Indexing.register(this);
    Losses.register(this);
    Normalisations.register(this);
    Products.register(this);
    Recurrent.register(this);
    Reductions.register(this);
    Views.register(this);
  }

  public static boolean hasRule(Node node) {
    return node.domain().isEmpty() && TABLE.rules.containsKey(node.op());
  }

  /** Plays a node, and returns its outputs in order: the first, and any more that it models. */
  public static List<Tensor> run(Call call) {
    Rule rule = call.node.domain().isEmpty() ? TABLE.rules.get(call.node.op()) : null;
    Tensor first = rule == null ? Fallback.run(call) : rule.run(call);
    return call.outputs().isEmpty() ? List.of(first) : call.outputs();
  }

  /** Registers a rule under operator names that are separated by spaces. */
  void add(String names, Rule rule) {
    for (String name : names.split(" ", -1)) {
      if (rules.put(name, rule) != null) {
        throw new IllegalStateException("two rules for " + name);
      }
    }
  }
}
