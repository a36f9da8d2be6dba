package memprof.formats.onnx.ort;

import java.util.List;
import memprof.formats.onnx.graph.Node;
import memprof.formats.onnx.graph.Value;
import org.jspecify.annotations.Nullable;

/**
 * One node of the optimised graph: a node of the file, or several that were fused.
 *
 * @param order ONNX Runtime's node index, from which it derives the order of execution
 * @param node the node whose attributes it runs with, and whose row its memory is charged to
 */
record Kernel(int order, String op, Node node, List<Value> inputs, List<Value> outputs) {
  Value output() {
    return outputs.get(0);
  }

  boolean isAny(String... ops) {
    for (String other : ops) {
      if (other.equals(op)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Kernel kernel
        && order == kernel.order
        && output().equals(kernel.output());
  }

  @Override
  public int hashCode() {
    return order;
  }
}
