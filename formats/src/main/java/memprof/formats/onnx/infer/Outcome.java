package memprof.formats.onnx.infer;

import java.util.List;
import memprof.formats.onnx.graph.Graph;
import memprof.formats.onnx.graph.Operand;
import memprof.formats.onnx.ops.Call;

/**
 * What one node comes to.
 *
 * @param bodies its subgraphs, bound
 * @param passes how often a body runs
 */
record Outcome(List<Operand> outputs, Call.Certainty certainty, List<Graph> bodies, long passes) {
  static Outcome of(List<Operand> outputs, Call.Certainty certainty) {
    return new Outcome(outputs, certainty, List.of(), 1);
  }

  Outcome with(List<Operand> others) {
    return new Outcome(others, certainty, bodies, passes);
  }
}
