package memprof.formats.onnx.ops;

import java.util.Arrays;
import java.util.List;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import memprof.formats.onnx.graph.Operand;

/** Convolutions and poolings, over any number of spatial axes. */
final class ConvolutionOps {
  static final Operator CONV =
      Operator.of(call -> call.like(convolve(call, call.shape(0), call.shape(1))));

  private ConvolutionOps() {}

  static void register(Operators.Family family) {
    family.add("Conv DeformConv", CONV);
    family.add("ConvTranspose", Operator.of(ConvolutionOps::transposed));
    family.add("CausalConvWithState", Operator.ofMany(ConvolutionOps::causal).caching(3));
    family.add(
        "AveragePool LpPool MaxPool",
        Operator.ofMany(
            call -> {
              Shape pooled = pool(call, call.shape(0));
              return List.of(call.like(pooled), Operand.of(DataType.INT64, pooled));
            }));
    family.add(
        "GlobalAveragePool GlobalLpPool GlobalMaxPool",
        Operator.of(call -> call.like(poolGlobally(call.shape(0)))));
    family.add("MaxUnpool", Operator.of(ConvolutionOps::unpool).reading(2));
  }

  static Shape convolve(Call call, Shape input, Shape weight) {
    long groups = groups(call, input, weight);
    Call.require(
        input.dim(1) == Math.multiplyExact(weight.dim(1), groups),
        "the input ",
        input,
        " has ",
        input.dim(1),
        " channels, but the weight ",
        weight,
        " expects ",
        weight.dim(1) * groups);
    Axes.divide(weight.dim(0), groups, "groups");
    Shape places = new Window(call, spatial(weight).dims()).over(spatial(input));
    return Shape.of(input.dim(0), weight.dim(0)).append(places);
  }

  static Shape pool(Call call, Shape input) {
    return input.slice(0, 2).append(poolingWindow(call).over(spatial(input)));
  }

  static Shape poolGlobally(Shape input) {
    long[] ones = new long[spatial(input).rank()];
    Arrays.fill(ones, 1);
    return input.slice(0, 2).append(ones);
  }

  static Shape spatial(Shape shape) {
    return Axes.after(shape, 1);
  }

  static List<Operand> causal(Call call) {
    Shape state = call.shape(0).with(-1, call.shape(1).dim(-1) - 1);
    return List.of(call.same(), call.like(state));
  }

  private static Operand transposed(Call call) {
    Shape input = call.shape(0);
    Shape weight = call.shape(1);
    long channels = Math.multiplyExact(weight.dim(1), groups(call, input, weight));
    Call.require(
        input.dim(1) == weight.dim(0),
        "the input ",
        input,
        " has ",
        input.dim(1),
        " channels, but the weight ",
        weight,
        " expects ",
        weight.dim(0));
    int axes = input.rank() - 2;
    Shape given = Shape.of(call.attributes().integers("output_shape"));
    Shape image =
        given.rank() > 0
            ? given.slice(given.rank() - axes, given.rank())
            : new Window(call, spatial(weight).dims())
                .under(spatial(input), Window.perAxis(call, "output_padding", axes, 0));
    return call.like(Shape.of(input.dim(0), channels).append(image));
  }

  private static Operand unpool(Call call) {
    if (call.has(2)) {
      return call.like(Shape.of(call.integers(2)));
    }
    Shape image = spatial(call.shape(0));
    Shape grown = poolingWindow(call).under(image, new long[image.rank()]);
    return call.like(call.shape(0).slice(0, 2).append(grown));
  }

  private static Window poolingWindow(Call call) {
    Call.require(call.attributes().has("kernel_shape"), "attribute 'kernel_shape' is missing");
    return new Window(call, call.attributes().integers("kernel_shape"));
  }

  private static long groups(Call call, Shape input, Shape weight) {
    Call.require(
        input.rank() >= 3 && input.rank() == weight.rank(),
        "the input ",
        input,
        " and the weight ",
        weight,
        " need the same axes, at least 3");
    return call.attributes().has("group") ? call.positive("group") : 1;
  }
}
