package memprof.formats.pytorch.operators;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import memprof.formats.onnx.graph.Node;
import memprof.formats.onnx.graph.Value;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Operation;
import memprof.formats.pytorch.eager.Tensor;
import memprof.formats.pytorch.eager.Timeline;
import memprof.formats.pytorch.eager.Torch;

/** What a rule sees: one node, with the tensors that stand for its inputs. */
public final class Call {
  final Torch torch;
  final Timeline timeline;
  final Node node;
  private final Function<Value, Tensor> tensors;
  private final DataType modelType;
  private final boolean mayOverwrite;
  private List<Tensor> outputs = List.of();

  /**
   * Prepares a call.
   *
   * @param modelType the type of the model's weights, which stands for the file's float32
   * @param mayOverwrite whether an activation would be written with {@code inplace=True} here
   */
  public Call(
      Torch torch,
      Node node,
      Function<Value, Tensor> tensors,
      DataType modelType,
      boolean mayOverwrite) {
    this.torch = torch;
    this.timeline = torch.timeline();
    this.node = node;
    this.tensors = tensors;
    this.modelType = modelType;
    this.mayOverwrite = mayOverwrite;
  }

  Tensor input(int slot) {
    return tensors.apply(node.input(slot));
  }

  Optional<Tensor> optionalInput(int slot) {
    return node.optionalInput(slot).map(tensors);
  }

  List<Tensor> inputs() {
    return node.inputs().stream().map(tensors).toList();
  }

  /** The inputs as autocast hands them to a convolution or a matrix product. */
  List<Tensor> loweredInputs() {
    return inputs().stream().map(torch::lowered).toList();
  }

  Tensor tensor(Value value) {
    return tensors.apply(value);
  }

  boolean mayOverwrite() {
    return mayOverwrite;
  }

  boolean isTraining() {
    return torch.autograd().isEnabled();
  }

  /** The shape of the first output. */
  Shape shape() {
    return node.output().shape();
  }

  /** The type that a value has in the model, apart from autocast. */
  DataType typeOf(Value value) {
    return value.type() == DataType.FLOAT32 ? modelType : value.type();
  }

  /** The first output's type: the widest floating operand's, where a number has no say. */
  DataType resultType(List<Tensor> operands) {
    DataType declared = typeOf(node.output());
    if (!Tensor.isFloating(declared)) {
      return declared;
    }
    DataType widest = null;
    for (Tensor operand : operands) {
      DataType type = operand.type();
      if (Tensor.isFloating(type)
          && operand.shape().elements() != 1
          && (widest == null || type.bits() > widest.bits())) {
        widest = type;
      }
    }
    return widest == null ? declared : widest;
  }

  /** A kernel with a contiguous output. */
  Operation kernel(List<Tensor> operands) {
    return torch.kernel(Layout.contiguous(shape()), resultType(operands), operands);
  }

  /** A kernel on an image, which keeps the memory format of its first operand. */
  Operation imageKernel(List<Tensor> operands) {
    return torch.kernel(operands.get(0).layout().image(shape()), resultType(operands), operands);
  }

  void setOutputs(List<Tensor> all) {
    outputs = all;
  }

  List<Tensor> outputs() {
    return outputs;
  }
}
