package memprof.formats.pytorch.operators;

import java.util.Arrays;
import java.util.List;
import memprof.formats.onnx.graph.Value;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Tensor;

/** Operators that are views in PyTorch where they can be, and the ones that join tensors. */
final class Views {
  private Views() {}

  static void register(Operators table) {
    table.add("Identity", call -> call.input(0));
    table.add(
        "Reshape Flatten Squeeze Unsqueeze",
        call -> call.torch.reshape(call.input(0), call.shape()));
    table.add("Transpose", Views::transpose);
    table.add("Expand", call -> call.torch.expand(call.input(0), call.shape()));
    table.add("Slice", Views::slice);
    table.add("Split", Views::split);
    table.add("SplitToSequence SequenceAt", call -> call.torch.narrow(call.input(0), call.shape()));
    table.add("Concat", Views::concat);
    table.add("Tile ConcatFromSequence SequenceConstruct", c -> c.kernel(c.inputs()).output());
  }

  private static Tensor transpose(Call call) {
    Tensor x = call.input(0);
    long[] given = call.node.attributes().integers("perm");
    int[] order = new int[x.shape().rank()];
    Arrays.setAll(order, i -> given.length == 0 ? order.length - 1 - i : x.shape().axis(given[i]));
    return call.torch.permute(x, order);
  }

  /** PyTorch has no negative strides: a reversed slice comes from {@code flip}, which copies. */
  private static Tensor slice(Call call) {
    boolean reversed =
        call.node
            .optionalInput(4)
            .flatMap(Value::data)
            .filter(steps -> Arrays.stream(steps.integers()).anyMatch(step -> step < 0))
            .isPresent();
    Tensor x = call.input(0);
    if (reversed) {
      return call.kernel(List.of(x)).output();
    }
    return x.shape().equals(call.shape()) ? x : call.torch.narrow(x, call.shape());
  }

  private static Tensor split(Call call) {
    List<Value> parts = call.node.outputs();
    call.setOutputs(call.torch.split(call.input(0), parts.stream().map(Value::shape).toList()));
    return call.outputs().get(0);
  }

  /** Backward hands out views, so the whole gradient lives until the last part is done with. */
  private static Tensor concat(Call call) {
    List<Tensor> parts = call.inputs();
    Layout layout = Layout.contiguous(call.shape());
    if (parts.stream().noneMatch(part -> part.layout().image(call.shape()).isContiguous())) {
      layout = parts.get(0).layout().image(call.shape());
    }
    return call.torch
        .kernel(
            layout, call.resultType(parts), parts, (x, grad) -> call.torch.window(grad, x.shape()))
        .output();
  }
}
