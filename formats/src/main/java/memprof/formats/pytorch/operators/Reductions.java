package memprof.formats.pytorch.operators;

import java.util.List;
import memprof.core.graph.DataType;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Operation;
import memprof.formats.pytorch.eager.Tensor;

/** Operators that reduce or scan along axes. */
final class Reductions {
  private Reductions() {}

  static void register(Operators table) {
    table.add("ReduceMean GlobalAveragePool", Reductions::mean);
    table.add("ReduceSum CumSum", Reductions::sum);
    table.add("ReduceMax ReduceMin", call -> keepingBoth(call, call.input(0).type()));
    table.add(
        "ReduceL1 ReduceL2 ReduceProd ReduceLogSumExp ReduceLogSum ReduceSumSquare",
        call -> keepingBoth(call, raised(call)));
    table.add("TopK", Reductions::topK);
  }

  /** Backward divides the expanded gradient, which makes a contiguous tensor. */
  private static Tensor mean(Call call) {
    Tensor x = call.input(0);
    return call.torch
        .kernel(
            Layout.contiguous(call.shape()),
            x.type(),
            List.of(x),
            (input, grad) -> call.timeline.allocate(Layout.contiguous(x.shape()), x.type()))
        .output();
  }

  private static Tensor sum(Call call) {
    return call.torch
        .kernel(Layout.contiguous(call.shape()), raised(call), List.of(call.input(0)))
        .output();
  }

  /** Autocast asks these kernels for a float32 result, and makes no copy of the input. */
  private static DataType raised(Call call) {
    return call.torch.raised(call.input(0).type());
  }

  /** Backward compares or divides the input by the result, in a tensor of the input's size. */
  private static Tensor keepingBoth(Call call, DataType type) {
    Tensor x = call.input(0);
    Operation operation =
        call.torch.kernel(
            Layout.contiguous(call.shape()),
            type,
            List.of(x),
            (input, grad) -> {
              call.timeline.allocate("temporary", x.shape(), type);
              return call.torch.newGradient(input, grad);
            });
    return operation.saves(x, operation.output()).output();
  }

  private static Tensor topK(Call call) {
    Operation operation = call.kernel(List.of(call.input(0)));
    Tensor indices = call.timeline.allocate("indices", call.shape(), DataType.INT64);
    call.setOutputs(List.of(operation.output(), indices));
    return operation.saves(indices).output();
  }
}
