package memprof.formats.pytorch;

import java.util.List;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import memprof.core.memory.Kind;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Tensor;
import memprof.formats.pytorch.eager.Timeline;
import memprof.formats.pytorch.eager.Torch;

/**
 * An orthogonal parametrisation through the matrix exponential: _Orthogonal in
 * torch/nn/utils/parametrizations.py, on a weight that is flattened to a matrix.
 *
 * <p>The weight is padded to a square of its longer side and made skew-symmetric. The exponential
 * of that is cut back to size, and multiplied by a fixed square base.
 */
final class Orthogonal {
  /**
   * What matrix_exp holds at once, in matrices, beside its argument and its result: two stacks of
   * five powers and two single ones. PyTorch's profiler shows this at every size, on the CPU and on
   * CUDA, for an argument whose norm needs the longest series.
   */
  private static final List<Integer> SCRATCH = List.of(1, 1, 5, 5);

  private Orthogonal() {}

  /** The weight that a layer sees, computed from the parameter. */
  static Tensor apply(Torch torch, Tensor parameter, String name) {
    Timeline timeline = torch.timeline();
    Timeline.Owner owner = timeline.owner();
    timeline.enter(owner.making(name + " (orthogonal)", Kind.PARAMETRIZATION));
    DataType type = parameter.type();
    Shape shape = square(parameter.shape());
    Layout square = Layout.contiguous(shape);
    Tensor base =
        timeline.state(name + " (base)", owner.layer(), Kind.PARAMETRIZATION, shape, type);
    Tensor padded = torch.kernel(square, type, List.of(parameter)).output();
    Tensor skew = torch.kernel(square, type, List.of(padded)).output();
    Tensor exponential =
        torch
            .kernel(square, type, List.of(skew), (x, grad) -> backward(timeline, square, type))
            .saves(skew)
            .output();
    scratch(timeline, shape, type);
    timeline.hold(padded);
    Tensor weight = torch.kernel(parameter.layout(), type, List.of(base, exponential)).output();
    timeline.enter(owner);
    return weight;
  }

  /** The largest single request that backward makes for a weight. */
  static long largestRequest(Shape weight, DataType type) {
    return type.bytes(doubled(square(weight)).append(SCRATCH.get(SCRATCH.size() - 1)).elements());
  }

  /** The derivative is a block of the exponential of a matrix with twice the side. */
  private static Tensor backward(Timeline timeline, Layout square, DataType type) {
    Shape doubled = doubled(square.shape());
    timeline.allocate("block matrix", doubled, type);
    scratch(timeline, doubled, type);
    return timeline.allocate("exponential", doubled, type).as(square);
  }

  private static void scratch(Timeline timeline, Shape matrix, DataType type) {
    for (int count : SCRATCH) {
      timeline.allocate("matrix_exp", matrix.append(count), type);
    }
  }

  private static Shape square(Shape weight) {
    long side = Math.max(weight.dim(0), weight.elementsFrom(1));
    return Shape.of(side, side);
  }

  private static Shape doubled(Shape square) {
    long side = Math.multiplyExact(2, square.dim(0));
    return Shape.of(side, side);
  }
}
