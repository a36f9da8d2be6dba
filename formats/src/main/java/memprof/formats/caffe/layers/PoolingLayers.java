package memprof.formats.caffe.layers;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import memprof.core.InputException;
import memprof.core.graph.Shape;
import memprof.formats.caffe.layers.LayerContext.Storage;
import memprof.formats.caffe.layers.LayerType.Count;
import memprof.formats.proto.Message;

/** Pooling and reductions. Mirrors {@code layers/pooling_layer.cpp} and {@code spp_layer.cpp}. */
public final class PoolingLayers {
  private static final int TALLEST_PYRAMID = 16;

  private PoolingLayers() {}

  static List<LayerType> types() {
    return List.of(
        LayerType.of("Pooling", Count.ONE, Count.ONE_OR_TWO, PoolingLayers::pooling),
        LayerType.unary("SPP", PoolingLayers::pyramid),
        LayerType.unary("Reduction", PoolingLayers::reduction),
        LayerType.unary("ArgMax", PoolingLayers::argMax).as(LayerType.Role.FORWARD_ONLY));
  }

  /** The pooled shape at one level of a spatial pyramid. */
  public static Shape pyramidLevel(Shape input, int level) {
    long bins = 1L << level;
    Shape area = input.slice(2, 4);
    long[] kernel = Arrays.stream(area.dims()).map(side -> ceilDiv(side, bins)).toArray();
    Shape pad =
        Shape.of(
            (kernel[0] * bins - area.dim(0) + 1) / 2, (kernel[1] * bins - area.dim(1) + 1) / 2);
    return pool(input, Shape.of(kernel), Shape.of(kernel), pad, true);
  }

  private static void pooling(LayerContext layer) {
    Message block = layer.block("pooling_param");
    Shape input = layer.image();
    layer.require(
        layer.topCount() == 1 || block.string("pool", "MAX").equals("MAX"),
        "only MAX pooling has a second top");
    Shape kernel = pair(layer, block, "kernel_size", "kernel", 0);
    Shape stride = pair(layer, block, "stride", "stride", 1);
    Shape pad = pair(layer, block, "pad", "pad", 0);
    if (block.flag("global_pooling", false)) {
      layer.require(
          kernel.elements() == 0 && stride.elements() == 1 && pad.equals(Shape.of(0, 0)),
          "global_pooling takes no kernel, stride or pad");
      kernel = input.slice(2, 4);
    }
    layer.require(
        kernel.elements() > 0 && stride.elements() > 0, "kernel_size and stride must be above 0");
    boolean roundUp =
        block.string("round_mode", "CEIL").equals("CEIL") && block.flag("ceil_mode", true);
    layer.remainingTops(pool(input, kernel, stride, pad, roundUp), Storage.OWN);
  }

  private static Shape pair(
      LayerContext layer, Message block, String field, String stem, long absent) {
    String height = stem + "_h";
    String width = stem + "_w";
    layer.require(
        block.has(height) == block.has(width) && !(block.has(height) && block.has(field)),
        "give either ",
        field,
        ", or both ",
        height,
        " and ",
        width);
    long both = block.integer(field, absent);
    return Shape.of(block.integer(height, both), block.integer(width, both));
  }

  private static Shape pool(Shape input, Shape kernel, Shape stride, Shape pad, boolean roundUp) {
    long[] dims = input.dims();
    boolean padded = pad.dim(0) > 0 || pad.dim(1) > 0;
    for (int i = 0; i < 2; i++) {
      if (pad.dim(i) >= kernel.dim(i)) {
        throw new InputException("its pad " + pad + " must be smaller than its kernel " + kernel);
      }
      dims[2 + i] =
          windows(input.dim(2 + i), kernel.dim(i), stride.dim(i), pad.dim(i), roundUp, padded);
      if (dims[2 + i] <= 0) {
        throw new InputException(
            "a " + kernel + " window leaves nothing of its " + input + " bottom");
      }
    }
    return Shape.of(dims);
  }

  /** With {@code clip}, a last window that starts in the padding is dropped. */
  static long windows(
      long side, long kernel, long stride, long pad, boolean roundUp, boolean clip) {
    long span = Math.addExact(side, Math.multiplyExact(2, pad)) - kernel;
    long windows = (roundUp ? ceilDiv(span, stride) : Math.floorDiv(span, stride)) + 1;
    return clip && (windows - 1) * stride >= side + pad ? windows - 1 : windows;
  }

  private static void pyramid(LayerContext layer) {
    Shape input = layer.image();
    long height = layer.positive(layer.block("spp_param"), "pyramid_height");
    layer.require(
        height <= TALLEST_PYRAMID,
        "pyramid_height ",
        height,
        " has more bins than a blob can hold");
    long features = 0;
    for (int level = 0; level < height; level++) {
      features += pyramidLevel(input, level).elementsFrom(1);
    }
    layer.top(height == 1 ? pyramidLevel(input, 0) : Shape.of(input.dim(0), features));
  }

  private static void reduction(LayerContext layer) {
    Shape input = layer.bottom(0);
    layer.top(input.slice(0, input.axis(layer.block("reduction_param").integer("axis", 0))));
  }

  private static void argMax(LayerContext layer) {
    Message block = layer.block("argmax_param");
    Shape input = layer.bottom(0);
    long best = block.integer("top_k", 1);
    long choices = block.has("axis") ? input.dim(block.integer("axis", 0)) : input.elementsFrom(1);
    layer.require(best <= choices, "top_k is ", best, ", but there are only ", choices, " values");
    if (block.has("axis")) {
      layer.top(input.with(block.integer("axis", 0), best));
    } else {
      Shape ones = Shape.of(Collections.nCopies(Math.max(0, input.rank() - 3), 1L));
      layer.top(
          Shape.of(input.dim(0), block.flag("out_max_val", false) ? 2 : 1, best).append(ones));
    }
  }

  private static long ceilDiv(long a, long b) {
    return -Math.floorDiv(-a, b);
  }
}
