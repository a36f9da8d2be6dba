package memprof.formats.pytorch.operators;

import java.util.List;
import memprof.core.graph.DataType;
import memprof.formats.pytorch.eager.Operation;
import memprof.formats.pytorch.eager.Tensor;

/** Operators that slide over an image: convolution, pooling, padding and resampling. */
final class Convolutions {
  private Convolutions() {}

  static void register(Operators table) {
    table.add("Conv ConvTranspose", Convolutions::convolution);
    table.add("MaxPool GlobalMaxPool", Convolutions::maxPool);
    table.add("AveragePool MaxUnpool GridSample", Convolutions::keepingInputs);
    table.add("Pad", Convolutions::pad);
    table.add("Resize Upsample", Convolutions::resize);
    table.add("DepthToSpace SpaceToDepth", call -> call.imageKernel(call.inputs()).output());
    table.add("RoiAlign", call -> call.kernel(call.inputs()).saves(call.input(1)).output());
  }

  /**
   * cuDNN's tensor-core kernels copy the input, weight and output to channels-last in their
   * workspace. Depthwise convolutions use PyTorch's own kernel, which needs none.
   */
  private static Tensor convolution(Call call) {
    List<Tensor> operands = call.loweredInputs();
    Tensor x = operands.get(0);
    Tensor weight = operands.get(1);
    Operation operation = call.imageKernel(operands).saves(x, weight);
    long groups = call.node.attributes().integer("group", 1);
    boolean depthwise = groups > 1 && groups == x.shape().dim(1) && x.type() == DataType.FLOAT32;
    long workspace =
        depthwise
            ? 0
            : Math.addExact(Math.addExact(x.bytes(), weight.bytes()), operation.output().bytes());
    call.timeline.workspace(workspace);
    return operation.borrows(workspace).output();
  }

  /**
   * On CUDA the indices are written under {@code no_grad} too: aten/src/ATen/native/Pooling.cpp.
   */
  private static Tensor maxPool(Call call) {
    Operation operation = call.imageKernel(call.inputs());
    Tensor indices = call.timeline.allocate("indices", call.shape(), DataType.INT64);
    call.setOutputs(List.of(operation.output(), indices));
    return operation.saves(call.input(0), indices).output();
  }

  private static Tensor keepingInputs(Call call) {
    return call.imageKernel(call.inputs()).saves(call.inputs()).output();
  }

  private static Tensor pad(Call call) {
    List<Tensor> x = List.of(call.input(0));
    boolean constant = call.node.attributes().string("mode", "constant").equals("constant");
    return call.imageKernel(x).saves(constant ? List.of() : x).output();
  }

  private static Tensor resize(Call call) {
    Operation operation = call.imageKernel(List.of(call.torch.raised(call.input(0))));
    return operation.borrows(operation.output().bytes()).output();
  }
}
