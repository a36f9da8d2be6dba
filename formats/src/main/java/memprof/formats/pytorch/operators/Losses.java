package memprof.formats.pytorch.operators;

import java.util.List;
import memprof.core.graph.Shape;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Operation;
import memprof.formats.pytorch.eager.Tensor;
import memprof.formats.pytorch.eager.Torch;

/** Losses, whether the file holds one or it is assumed: aten/src/ATen/native/LossNLL.cpp. */
public final class Losses {
  private Losses() {}

  static void register(Operators table) {
    table.add(
        "SoftmaxCrossEntropyLoss",
        call -> crossEntropy(call.torch, call.input(0), call.input(1), call.shape()));
    table.add(
        "NegativeLogLikelihoodLoss",
        call -> likelihood(call.torch, call.input(0), call.input(1), call.shape()));
  }

  /** The log-softmax keeps the type of the logits. Autocast raises only its result. */
  public static Tensor crossEntropy(Torch torch, Tensor logits, Tensor targets, Shape result) {
    Operation logSoftmax =
        torch.kernel(Layout.contiguous(logits.shape()), logits.type(), List.of(logits));
    if (Tensor.isHalf(logits.type()) && logits.shape().rank() == 3) {
      // That doubles the log-softmax and its two gradients. Autocast has already paid for two.
      int more = torch.raised(logits.type()) == logits.type() ? 3 : 1;
      logSoftmax.saves(
          torch
              .timeline()
              .doubt(
                  "a loss on logits.float(), as language models have",
                  Math.multiplyExact(more, logits.bytes())));
    }
    return likelihood(torch, logSoftmax.saves(logSoftmax.output()).output(), targets, result);
  }

  public static Tensor mean(Torch torch, Tensor output) {
    return torch.kernel(Layout.contiguous(Shape.SCALAR), output.type(), List.of(output)).output();
  }

  private static Tensor likelihood(Torch torch, Tensor scores, Tensor targets, Shape result) {
    List<Tensor> operands = List.of(torch.raised(scores), targets);
    return torch
        .kernel(Layout.contiguous(result), operands.get(0).type(), operands)
        .saves(operands)
        .output();
  }
}
