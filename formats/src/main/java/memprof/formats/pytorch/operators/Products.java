package memprof.formats.pytorch.operators;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import memprof.core.graph.Shape;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Tensor;
import memprof.formats.pytorch.eager.Torch;

/** Matrix products: aten/src/ATen/native/LinearAlgebra.cpp and Linear.cpp. */
final class Products {
  private Products() {}

  static void register(Operators table) {
    table.add("Linear Gemm", Products::linear);
    table.add("MatMul", call -> matmul(call, call.input(0), call.input(1), call.shape()));
    table.add("Einsum", Products::einsum);
  }

  private static Tensor linear(Call call) {
    Torch torch = call.torch;
    return folded(
        torch,
        torch.lowered(call.input(0)),
        torch.lowered(call.input(1)),
        call.optionalInput(2).map(torch::lowered),
        call.shape());
  }

  /** Operands are reshaped to stacks of matrices. It is those copies, if any, that are kept. */
  static Tensor matmul(Call call, Tensor first, Tensor second, Shape result) {
    Torch torch = call.torch;
    Tensor left = torch.lowered(first);
    Tensor right = torch.lowered(second);
    if (right.shape().rank() == 2 || left.shape().rank() < 2 || right.shape().rank() < 2) {
      return folded(torch, left, right, Optional.empty(), result);
    }
    Shape batch = result.slice(0, result.rank() - 2);
    left = stacked(torch, left, batch);
    right = stacked(torch, right, batch);
    Shape stack = Shape.of(batch.elements(), result.dim(-2), result.dim(-1));
    return torch.reshape(product(torch, left, right, Optional.empty(), stack), result);
  }

  /** The leading axes of the left operand are folded into the rows of one matrix. */
  private static Tensor folded(
      Torch torch, Tensor left, Tensor right, Optional<Tensor> bias, Shape result) {
    if (left.shape().rank() <= 2 || result.rank() != left.shape().rank()) {
      return product(torch, left, right, bias, result);
    }
    Tensor rows = torch.reshape(left, matrix(left.shape()));
    return torch.reshape(product(torch, rows, right, bias, matrix(result)), result);
  }

  private static Tensor product(
      Torch torch, Tensor left, Tensor right, Optional<Tensor> bias, Shape result) {
    List<Tensor> operands = new ArrayList<>(List.of(left, right));
    bias.ifPresent(operands::add);
    return torch
        .kernel(
            Layout.contiguous(result),
            right.type().bits() < left.type().bits() ? left.type() : right.type(),
            operands,
            (x, grad) -> bias.equals(Optional.of(x)) ? grad : torch.newGradient(x, grad))
        .savesFactors(left, right)
        .output();
  }

  private static Tensor stacked(Torch torch, Tensor tensor, Shape batch) {
    long rows = tensor.shape().dim(-2);
    long columns = tensor.shape().dim(-1);
    Tensor expanded = torch.expand(tensor, batch.append(rows, columns));
    return torch.reshape(expanded, Shape.of(batch.elements(), rows, columns));
  }

  private static Shape matrix(Shape shape) {
    return Shape.of(shape.elements(0, shape.rank() - 1), shape.dim(-1));
  }

  /** einsum permutes its operands for a batched product. Assumes that each needs a copy. */
  private static Tensor einsum(Call call) {
    List<Tensor> copies = new ArrayList<>();
    for (Tensor x : call.loweredInputs()) {
      copies.add(call.torch.kernel(Layout.contiguous(x.shape()), x.type(), List.of(x)).output());
    }
    return call.kernel(copies).saves(copies).output();
  }
}
