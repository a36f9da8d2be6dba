package memprof.formats.pytorch.operators;

import java.util.List;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Operation;
import memprof.formats.pytorch.eager.Tensor;
import memprof.formats.pytorch.eager.Torch;

/** Normalisations. A fused one keeps its input, and a mean and a deviation for each group. */
final class Normalisations {
  private Normalisations() {}

  static void register(Operators table) {
    table.add("BatchNormalization", Normalisations::batchNorm);
    table.add("InstanceNormalization", Normalisations::instanceNorm);
    table.add("LayerNormalization", Normalisations::layerNorm);
    table.add("GroupNormalization", Normalisations::groupNorm);
    table.add("RMSNormalization", Normalisations::rmsNorm);
    table.add("WeightNorm", Normalisations::weightNorm);
    table.add("LRN", Normalisations::localResponse);
  }

  private static Tensor batchNorm(Call call) {
    Tensor x = call.input(0);
    List<Tensor> operands = List.of(x, call.input(1), call.input(2));
    Operation operation = call.torch.kernel(x.layout().image(x.shape()), x.type(), operands);
    return withStatistics(call, operation.saves(x), call.input(1).shape().elements());
  }

  private static Tensor instanceNorm(Call call) {
    Tensor x = call.torch.contiguous(call.input(0));
    List<Tensor> operands = List.of(x, call.input(1), call.input(2));
    Operation operation = call.torch.kernel(x.layout(), x.type(), operands);
    return withStatistics(call, operation.saves(x), x.shape().elements(0, 2));
  }

  /** Keeps a strided input as it is, and copies it only while each kernel runs. */
  private static Tensor layerNorm(Call call) {
    List<Tensor> operands = call.inputs().stream().map(call.torch::raised).toList();
    Tensor x = operands.get(0);
    Operation operation = call.kernel(operands).saves(operands);
    if (!x.layout().isContiguous()) {
      call.timeline.workspace(x.bytes());
      operation.borrows(Math.multiplyExact(2, x.bytes()));
    }
    int axis = x.shape().axis(call.node.attributes().integer("axis", -1));
    return withStatistics(call, operation, x.shape().elements(0, axis));
  }

  private static Tensor groupNorm(Call call) {
    Tensor x = call.torch.contiguous(call.torch.raised(call.input(0)));
    List<Tensor> operands = List.of(x, call.input(1), call.input(2));
    long groups =
        Math.multiplyExact(x.shape().dim(0), call.node.attributes().integer("num_groups"));
    return withStatistics(call, call.torch.kernel(x.layout(), x.type(), operands).saves(x), groups);
  }

  private static Tensor withStatistics(Call call, Operation operation, long groups) {
    Shape shape = Shape.of(groups);
    return operation
        .saves(
            call.timeline.allocate("mean", shape, DataType.FLOAT32),
            call.timeline.allocate("deviation", shape, DataType.FLOAT32))
        .output();
  }

  /**
   * As language models write it in Python, in float32: weight * (x * rsqrt(mean(x^2) + eps)). The
   * file can't tell that from nn.RMSNorm, which keeps less.
   */
  private static Tensor rmsNorm(Call call) {
    Torch torch = call.torch;
    Tensor given = call.input(0);
    Tensor x = Tensor.isHalf(given.type()) ? torch.cast(given, DataType.FLOAT32) : given;
    Tensor squares = Arithmetic.pointwise(call, List.of(x), 2).saves(x).output();
    Layout rows = Layout.contiguous(x.shape().with(-1, 1));
    Operation inverseRoot = torch.kernel(rows, x.type(), List.of(squares));
    Tensor unit = Arithmetic.multiply(call, x, inverseRoot.saves(inverseRoot.output()).output());
    return Arithmetic.multiply(call, call.input(1), torch.cast(unit, given.type()));
  }

  /** _weight_norm_interface makes the weight and its norms in one kernel. */
  private static Tensor weightNorm(Call call) {
    Operation operation = call.kernel(call.inputs());
    Tensor norms = call.timeline.allocate("norms", call.input(1).shape(), DataType.FLOAT32);
    return operation.saves(norms).output();
  }

  /** F.local_response_norm is x / pow(pool(pad(x * x)) * alpha + k, beta), in Python. */
  private static Tensor localResponse(Call call) {
    Tensor x = call.input(0);
    Shape shape = x.shape();
    Shape wider =
        shape.with(1, Math.addExact(shape.dim(1), call.node.attributes().integer("size")));
    List<Tensor> squares = List.of(Arithmetic.multiply(call, x, x));
    Tensor padded = call.torch.kernel(Layout.contiguous(wider), x.type(), squares).output();
    Tensor base = call.torch.raised(call.kernel(List.of(padded)).saves(padded).output());
    Tensor divisor = Arithmetic.pointwise(call, List.of(base), 2).saves(base).output();
    return Arithmetic.pointwise(call, List.of(x, divisor), 2).saves(x, divisor).output();
  }
}
