package memprof.formats.pytorch.eager;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import memprof.core.memory.Kind;

/** The primitives that operators are made of: kernels, views and casts, each with its backward. */
public final class Torch {
  private final Timeline timeline = new Timeline();
  private final Autograd autograd;
  private final Optional<DataType> autocast;
  private final Map<Tensor, Tensor> castWeights = new HashMap<>();

  public Torch(boolean gradients, Optional<DataType> autocast) {
    this.autograd = new Autograd(timeline, gradients);
    this.autocast = autocast;
  }

  public Timeline timeline() {
    return timeline;
  }

  public Autograd autograd() {
    return autograd;
  }

  /** Runs a kernel whose backward gives each input a new gradient of its own size. */
  public Operation kernel(Layout layout, DataType type, List<Tensor> inputs) {
    return kernel(layout, type, inputs, this::newGradient);
  }

  public Operation kernel(Layout layout, DataType type, List<Tensor> inputs, Gradient gradient) {
    timeline.launch(inputs);
    return autograd.record(List.of(timeline.allocate(layout, type)), inputs, gradient);
  }

  /** The {@link Gradient} of most kernels. */
  public Tensor newGradient(Tensor input, Tensor outputGrad) {
    return timeline.allocate(input.layout().dense(), input.type());
  }

  public Tensor permute(Tensor tensor, int... order) {
    int[] inverse = new int[order.length];
    for (int axis = 0; axis < order.length; axis++) {
      inverse[order[axis]] = axis;
    }
    return view(
        tensor,
        tensor.layout().permute(order),
        (x, grad) -> grad.as(grad.layout().permute(inverse)));
  }

  /** A view where the strides allow one, else a copy. So is its backward. */
  public Tensor reshape(Tensor tensor, Shape shape) {
    if (tensor.shape().equals(shape)) {
      return tensor;
    }
    Gradient back =
        (x, grad) ->
            grad.layout()
                .view(x.shape())
                .map(grad::as)
                .orElseGet(() -> timeline.allocate(Layout.contiguous(x.shape()), grad.type()));
    Optional<Layout> layout = tensor.layout().view(shape);
    return layout.isPresent()
        ? view(tensor, layout.get(), back)
        : kernel(Layout.contiguous(shape), tensor.type(), List.of(tensor), back).output();
  }

  public Tensor expand(Tensor tensor, Shape shape) {
    return view(tensor, tensor.layout().expand(shape), (x, grad) -> grad);
  }

  /** A slice. Its backward fills in a tensor of zeros as large as the whole. */
  public Tensor narrow(Tensor tensor, Shape part) {
    return split(tensor, List.of(part)).get(0);
  }

  /** Slices whose gradients are joined in one go. */
  public List<Tensor> split(Tensor tensor, List<Shape> parts) {
    List<Tensor> views = parts.stream().map(part -> window(tensor, part)).toList();
    autograd.record(
        views,
        List.of(tensor),
        (x, grad) -> timeline.allocate(Layout.contiguous(x.shape()), x.type()));
    return views;
  }

  /** A slice that autograd doesn't see. */
  public Tensor window(Tensor tensor, Shape part) {
    return tensor.as(tensor.layout().narrow(part));
  }

  public Tensor contiguous(Tensor tensor) {
    return tensor.layout().isContiguous()
        ? tensor
        : kernel(Layout.contiguous(tensor.shape()), tensor.type(), List.of(tensor), (x, g) -> g)
            .output();
  }

  public Tensor cast(Tensor tensor, DataType type) {
    return tensor.type() == type
        ? tensor
        : kernel(tensor.layout().dense(), type, List.of(tensor)).output();
  }

  /**
   * The operand of a convolution or a matrix product. Autocast lowers it, and caches the copy of a
   * trainable weight: aten/src/ATen/autocast_mode.cpp.
   */
  public Tensor lowered(Tensor tensor) {
    if (autocast.isEmpty() || !Tensor.isFloating(tensor.type()) || tensor.type().bits() > 32) {
      return tensor;
    }
    if (!tensor.parameter) {
      return cast(tensor, autocast.get());
    }
    Tensor copy = castWeights.get(tensor);
    if (copy == null) {
      Timeline.Owner owner = timeline.owner();
      timeline.enter(owner.making(tensor.storage.name + " (autocast)", Kind.DERIVED_WEIGHTS));
      copy = cast(tensor, autocast.get());
      timeline.enter(owner);
      castWeights.put(tensor, copy);
    }
    return copy;
  }

  /** The operand of an operator that autocast runs in float32. */
  public Tensor raised(Tensor tensor) {
    return cast(tensor, raised(tensor.type()));
  }

  public DataType raised(DataType type) {
    return autocast.isPresent() && Tensor.isHalf(type) ? DataType.FLOAT32 : type;
  }

  /** Ends the autocast block, which has held its copies of the weights until now. */
  public void leaveAutocast() {
    castWeights.values().forEach(timeline::hold);
  }

  private Tensor view(Tensor tensor, Layout layout, Gradient gradient) {
    return autograd.record(List.of(tensor.as(layout)), List.of(tensor), gradient).output();
  }
}
