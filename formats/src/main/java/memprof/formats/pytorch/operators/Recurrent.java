package memprof.formats.pytorch.operators;

import java.util.ArrayList;
import java.util.List;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import memprof.formats.onnx.graph.Value;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Operation;
import memprof.formats.pytorch.eager.Tensor;

/**
 * Recurrent layers as cuDNN runs them: aten/src/ATen/native/cudnn/RNN.cpp. cuDNN doesn't document
 * the sizes of its reserve and workspace, so they are counted in hidden sequences as cuDNN 9 asked
 * for them on an H100. Those of the plain RNN were not measured.
 */
final class Recurrent {
  private Recurrent() {}

  static void register(Operators table) {
    table.add("LSTM", call -> layer(call, 5, 9));
    table.add("GRU", call -> layer(call, 6, 8));
    table.add("RNN", call -> layer(call, 2, 4));
  }

  private static Tensor layer(Call call, int reserved, int borrowed) {
    List<Tensor> operands = call.loweredInputs();
    Tensor x = operands.get(0);
    DataType type = x.type();
    Shape recurrence = operands.get(2).shape();
    Shape hidden = Shape.of(x.shape().elements(0, 2), recurrence.dim(0), recurrence.dim(2));
    call.timeline.launch(operands);
    List<Tensor> outputs = new ArrayList<>();
    for (Value output : call.node.outputs()) {
      outputs.add(call.timeline.allocate(Layout.contiguous(output.shape()), type));
    }
    long workspace = type.bytes(hidden.append(borrowed).elements());
    call.timeline.workspace(workspace);
    Operation operation = call.torch.autograd().record(outputs, operands, call.torch::newGradient);
    if (call.isTraining()) {
      operation.saves(call.timeline.allocate("reserve", hidden.append(reserved), type));
    }
    call.setOutputs(outputs);
    return operation.saves(operands).saves(outputs).borrows(workspace).output();
  }
}
