package memprof.formats.onnx.infer;

import java.util.HashMap;
import java.util.Map;
import memprof.formats.onnx.graph.Graph;
import memprof.formats.onnx.graph.Node;
import memprof.formats.onnx.graph.Value;
import memprof.formats.onnx.ops.Operator;
import memprof.formats.onnx.ops.Operators;

/**
 * Decides which values share memory in the corrected figure.
 *
 * <p>A view joins its input's storage. An element-wise node overwrites an input of its output's
 * size when nothing reads that input, or any view of it, afterwards. Graph inputs and outputs,
 * weights and constants are never overwritten.
 */
final class Storages {
  private static final int NEVER = Integer.MAX_VALUE;

  /** The value that each view looks into. */
  private final Map<Value, Value> viewed = new HashMap<>();

  private final Map<Value, Integer> lastRead = new HashMap<>();
  private final Map<Value, Integer> overwritten = new HashMap<>();

  Storages(Graph graph) {
    for (Node node : graph.nodes()) {
      if (sharing(node) == Operator.Sharing.VIEW) {
        node.optionalOutput(0).ifPresent(view -> viewed.put(view, base(node.input(0))));
      }
      for (Value input : node.inputs()) {
        lastRead.put(base(input), node.index());
      }
    }
    graph.outputs().forEach(output -> lastRead.put(base(output), NEVER));
    for (Node node : graph.nodes()) {
      if (sharing(node) == Operator.Sharing.IN_PLACE && node.optionalOutput(0).isPresent()) {
        overwrite(node);
      }
    }
  }

  int of(Value value) {
    Value base = base(value);
    return overwritten.getOrDefault(base, base.id());
  }

  /** The value whose memory a view looks into, or the value itself. */
  Value base(Value value) {
    return viewed.getOrDefault(value, value);
  }

  private void overwrite(Node node) {
    Value output = node.output();
    for (Value input : node.inputs()) {
      Value base = base(input);
      if (base.dependsOnInput()
          && base.origin() != Value.Origin.INPUT
          && lastRead.getOrDefault(base, NEVER) == node.index()
          && input.shape().elements() == output.shape().elements()
          && input.bytes() == output.bytes()) {
        overwritten.put(output, of(base));
        return;
      }
    }
  }

  private static Operator.Sharing sharing(Node node) {
    boolean idle =
        ((node.is("Cast") || node.is("CastLike")) && node.input(0).type() == node.output().type())
            || (node.is("Dropout") && !dropsAnything(node));
    return idle
        ? Operator.Sharing.VIEW
        : Operators.find(node.domain(), node.op())
            .map(Operator::sharing)
            .orElse(Operator.Sharing.NONE);
  }

  private static boolean dropsAnything(Node dropout) {
    return dropout
        .optionalInput(2)
        .map(mode -> ControlFlow.scalar(mode.operand()).orElse(1L) != 0)
        .orElse(false);
  }
}
