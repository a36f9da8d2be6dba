package memprof.formats.pytorch.operators;

import java.util.List;
import memprof.formats.pytorch.eager.Operation;
import memprof.formats.pytorch.eager.Tensor;

/** Gathers and scatters. Each keeps its indices, and an embedding's gradient is dense. */
final class Indexing {
  private Indexing() {}

  static void register(Operators table) {
    table.add("Gather", Indexing::gather);
    table.add("GatherND Compress ScatterND ScatterElements Scatter", Indexing::keepingIndices);
    table.add("GatherElements", call -> call.kernel(call.inputs()).saves(call.inputs()).output());
  }

  /** One index known beforehand is {@code select}, a view. */
  private static Tensor gather(Call call) {
    Tensor x = call.input(0);
    if (call.input(1).shape().rank() > 0) {
      return keepingIndices(call);
    }
    long axis = call.node.attributes().integer("axis", 0);
    return call.torch.reshape(call.torch.narrow(x, x.shape().with(axis, 1)), call.shape());
  }

  private static Tensor keepingIndices(Call call) {
    List<Tensor> operands = call.inputs();
    Operation operation = call.kernel(operands).saves(operands.get(1));
    return operation.borrows(operation.output().bytes()).output();
  }
}
