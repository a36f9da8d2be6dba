package memprof.formats.pytorch.operators;

import java.util.List;
import memprof.core.graph.DataType;
import memprof.formats.onnx.graph.Numbers;
import memprof.formats.onnx.graph.Value;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Operation;
import memprof.formats.pytorch.eager.Tensor;

/** Functions of one tensor. What each keeps is in tools/autograd/derivatives.yaml. */
final class Activations {
  private Activations() {}

  private enum Keeps {
    NOTHING,
    INPUT,
    OUTPUT
  }

  private enum Trait {
    PLAIN,
    /** Has {@code inplace=True}. */
    IN_PLACE,
    /** Autocast runs it in float32. */
    FLOAT32
  }

  static void register(Operators table) {
    table.add("Relu", unary(Keeps.OUTPUT, Trait.IN_PLACE, 0));
    table.add(
        "Clip Elu Selu Celu Swish HardSwish HardSigmoid Mish ThresholdedRelu",
        unary(Keeps.INPUT, Trait.IN_PLACE, 0));
    table.add("Sigmoid Tanh", unary(Keeps.OUTPUT, Trait.PLAIN, 0));
    table.add("Gelu Shrink", unary(Keeps.INPUT, Trait.PLAIN, 0));
    table.add("Softplus Log", unary(Keeps.INPUT, Trait.FLOAT32, 0));
    table.add("Exp", unary(Keeps.OUTPUT, Trait.FLOAT32, 0));
    table.add("Sqrt", unary(Keeps.OUTPUT, Trait.PLAIN, 1));
    table.add("Rsqrt Reciprocal Tan", unary(Keeps.OUTPUT, Trait.FLOAT32, 2));
    table.add("Abs Sin", unary(Keeps.INPUT, Trait.PLAIN, 1));
    table.add("Cos Atan Atanh Asinh Acosh Erf", unary(Keeps.INPUT, Trait.PLAIN, 4));
    table.add("Asin Acos Sinh Cosh", unary(Keeps.INPUT, Trait.FLOAT32, 4));
    table.add("Neg Sign Floor Ceil Round Trilu", unary(Keeps.NOTHING, Trait.PLAIN, 0));
    table.add("LeakyRelu", Activations::leakyRelu);
    table.add("PRelu", Activations::prelu);
    table.add("Softmax LogSoftmax", Activations::softmax);
    table.add("Float32Softmax", Activations::float32Softmax);
    table.add("Dropout", Activations::dropout);
  }

  /** {@code temporaries} counts the tensors that backward makes on its way to the gradient. */
  private static Rule unary(Keeps keeps, Trait trait, int temporaries) {
    return call -> {
      Tensor x = trait == Trait.FLOAT32 ? call.torch.raised(call.input(0)) : call.input(0);
      // An in-place operator that needs its input saves a clone, which costs what an output does.
      if (trait == Trait.IN_PLACE
          && call.mayOverwrite()
          && (keeps != Keeps.INPUT || !x.requiresGrad())) {
        return inPlace(call, x).output();
      }
      Operation operation = Arithmetic.pointwise(call, List.of(x), temporaries);
      if (keeps != Keeps.NOTHING) {
        operation.saves(keeps == Keeps.INPUT ? x : operation.output());
      }
      return operation.output();
    };
  }

  private static Operation inPlace(Call call, Tensor x) {
    call.timeline.launch(List.of(x));
    Tensor same = x.as(x.layout());
    return call.torch
        .autograd()
        .record(List.of(same), List.of(x), call.torch::newGradient)
        .saves(same);
  }

  /**
   * In place it keeps its output, which the next layer keeps anyway. Otherwise it keeps its input.
   */
  private static Tensor leakyRelu(Call call) {
    Tensor x = call.input(0);
    Operation operation =
        call.mayOverwrite()
            ? inPlace(call, x)
                .saves(
                    call.timeline.doubt(
                        "LeakyReLU that is not in place", x.requiresGrad() ? x.bytes() : 0))
            : Arithmetic.pointwise(call, List.of(x), 0).saves(x);
    return operation.output();
  }

  private static Tensor prelu(Call call) {
    List<Tensor> operands = call.loweredInputs();
    return Arithmetic.pointwise(call, operands, 0).saves(operands).output();
  }

  /** Autocast asks for a float32 result, which the kernel writes straight from float16 only. */
  private static Tensor softmax(Call call) {
    Tensor x = call.input(0);
    DataType type = call.torch.raised(x.type());
    if (x.type() != DataType.FLOAT16) {
      x = call.torch.raised(x);
    }
    return softmax(call, x, type);
  }

  private static Tensor softmax(Call call, Tensor x, DataType type) {
    Operation operation = call.torch.kernel(Layout.contiguous(x.shape()), type, List.of(x));
    return operation.saves(operation.output()).borrows(operation.output().bytes()).output();
  }

  /** softmax(x, dtype=float32).to(x.dtype) */
  private static Tensor float32Softmax(Call call) {
    Tensor x = call.input(0);
    DataType type = Tensor.isHalf(x.type()) ? DataType.FLOAT32 : x.type();
    return call.torch.cast(softmax(call, call.torch.cast(x, type), type), x.type());
  }

  /** native_dropout. The file's {@code training_mode} only says how the model was exported. */
  private static Tensor dropout(Call call) {
    Tensor x = call.input(0);
    double ratio =
        call.node
            .optionalInput(1)
            .flatMap(Value::data)
            .filter(numbers -> numbers.size() == 1)
            .map((Numbers numbers) -> numbers.real(0))
            .orElse(call.node.attributes().real("ratio", 0.5));
    if (!call.isTraining() || ratio == 0) {
      return x;
    }
    Operation operation = call.torch.kernel(x.layout().dense(), x.type(), List.of(x));
    return operation.saves(call.timeline.allocate("mask", x.shape(), DataType.BOOL)).output();
  }
}
