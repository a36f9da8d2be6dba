package memprof.formats.pytorch.operators;

import java.util.List;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import memprof.formats.pytorch.eager.Gradient;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Operation;
import memprof.formats.pytorch.eager.Tensor;

/** Element-wise operators that broadcast, and tensors that no gradient flows through. */
final class Arithmetic {
  private Arithmetic() {}

  static void register(Operators table) {
    table.add("Add Sum", call -> add(call, call.inputs()));
    table.add("Sub Mean Mod", call -> pointwise(call, call.inputs(), 0).output());
    table.add("Mul", call -> multiply(call, call.input(0), call.input(1)));
    table.add("Div", Arithmetic::divide);
    table.add("Pow", Arithmetic::power);
    table.add("Max Min", call -> pointwise(call, call.inputs(), 2).saves(call.inputs()).output());
    table.add("Where", call -> pointwise(call, call.inputs(), 0).saves(call.input(0)).output());
    table.add("Cast CastLike", Arithmetic::cast);
    table.add(
        "Equal Less LessOrEqual Greater GreaterOrEqual And Or Xor Not IsNaN IsInf BitShift"
            + " BitwiseAnd BitwiseOr BitwiseXor BitwiseNot ArgMax ArgMin NonZero OneHot Range"
            + " ConstantOfShape EyeLike Bernoulli Multinomial RandomNormal RandomNormalLike"
            + " RandomUniform RandomUniformLike NonMaxSuppression",
        Arithmetic::withoutGradient);
  }

  /** Passes the gradient on as it is, so both branches of a residual share one. */
  static Tensor add(Call call, List<Tensor> terms) {
    Layout layout = layout(terms, shape(terms));
    return call.torch.kernel(layout, call.resultType(terms), terms, (x, grad) -> grad).output();
  }

  static Tensor multiply(Call call, Tensor left, Tensor right) {
    return pointwise(call, List.of(left, right), 0).savesFactors(left, right).output();
  }

  /** A kernel whose backward computes each operand's gradient at the size of the result. */
  static Operation pointwise(Call call, List<Tensor> operands, int temporaries) {
    Layout layout = layout(operands, shape(operands));
    DataType type = call.resultType(operands);
    return call.torch.kernel(layout, type, operands, gradient(call, layout, type, temporaries));
  }

  private static Gradient gradient(Call call, Layout layout, DataType type, int temporaries) {
    return (x, grad) -> {
      for (int i = 0; i < temporaries; i++) {
        call.timeline.allocate("temporary", layout.shape(), type);
      }
      return call.timeline.allocate(layout, type);
    };
  }

  /** The divisor's gradient is -grad * ((x / y) / y). */
  private static Tensor divide(Call call) {
    List<Tensor> operands = call.inputs();
    Tensor divisor = call.input(1);
    Layout layout = layout(operands, call.shape());
    DataType type = call.resultType(operands);
    Gradient gradient =
        (x, grad) -> gradient(call, layout, type, x.equals(divisor) ? 3 : 0).of(x, grad);
    return call.torch
        .kernel(layout, type, operands, gradient)
        .saves(divisor.requiresGrad() ? operands : List.of(divisor))
        .output();
  }

  private static Tensor power(Call call) {
    Tensor exponent = call.input(1);
    List<Tensor> operands = List.of(call.torch.raised(call.input(0)), exponent);
    Operation operation = pointwise(call, operands, 2).saves(operands);
    return (exponent.requiresGrad() ? operation.saves(operation.output()) : operation).output();
  }

  /** A cast to the type that the file already has was traced from a {@code to} that did nothing. */
  private static Tensor cast(Call call) {
    Tensor x = call.input(0);
    boolean same = call.node.input(0).type() == call.node.output().type();
    return same ? x : call.torch.cast(x, call.typeOf(call.node.output()));
  }

  private static Tensor withoutGradient(Call call) {
    call.timeline.launch(call.inputs());
    return call.timeline.allocate(Layout.contiguous(call.shape()), call.typeOf(call.node.output()));
  }

  /** TensorIterator lays the result out like the first operand that has its shape. */
  private static Layout layout(List<Tensor> operands, Shape shape) {
    for (Tensor operand : operands) {
      if (operand.shape().equals(shape) && !operand.layout().isBroadcast()) {
        return operand.layout().dense();
      }
    }
    return Layout.contiguous(shape);
  }

  private static Shape shape(List<Tensor> operands) {
    return Broadcast.of(operands.stream().map(Tensor::shape).toList());
  }
}
