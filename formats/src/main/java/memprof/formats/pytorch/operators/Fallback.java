package memprof.formats.pytorch.operators;

import java.util.ArrayList;
import java.util.List;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import memprof.formats.onnx.graph.Graph;
import memprof.formats.onnx.graph.Node;
import memprof.formats.onnx.graph.Value;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Tensor;

/**
 * The safe side, for an operator without a rule: it keeps its inputs, its outputs, and one more
 * tensor as large as its first output. One with subgraphs keeps every value of every pass too.
 */
final class Fallback {
  private Fallback() {}

  static Tensor run(Call call) {
    List<Tensor> inputs = new ArrayList<>(call.inputs());
    for (Graph body : call.node.bodies()) {
      body.stored().forEach(weight -> inputs.add(call.tensor(weight)));
    }
    call.timeline.launch(inputs);
    List<Tensor> outputs = new ArrayList<>();
    for (Value output : call.node.outputs()) {
      outputs.add(call.timeline.allocate(Layout.contiguous(output.shape()), call.typeOf(output)));
    }
    long bytes = Math.addExact(outputs.get(0).bytes(), bodyBytes(call.node, call.isTraining()));
    Tensor insides = call.timeline.allocate("insides", Shape.of(bytes), DataType.UINT8);
    call.torch
        .autograd()
        .record(outputs, inputs, call.torch::newGradient)
        .saves(inputs)
        .saves(outputs)
        .saves(insides);
    call.setOutputs(outputs);
    return outputs.get(0);
  }

  private static long bodyBytes(Node node, boolean everyPass) {
    long largest = 0;
    for (Graph body : node.bodies()) {
      long bytes = 0;
      for (Node inner : body.nodes()) {
        bytes = Math.addExact(bytes, bodyBytes(inner, everyPass));
        for (Value output : inner.outputs()) {
          bytes = Math.addExact(bytes, output.isStored() ? 0 : output.bytes());
        }
      }
      largest = Math.max(largest, bytes);
    }
    return everyPass ? Math.multiplyExact(largest, Math.max(1, node.passes())) : largest;
  }
}
