package memprof.formats.onnx.ops;

import java.util.Arrays;
import java.util.Set;
import memprof.core.graph.Shape;
import memprof.formats.onnx.graph.Attributes;

/** A kernel that slides over the spatial axes, as convolutions and poolings place it. */
final class Window {
  private final long[] kernel;
  private final long[] strides;
  private final long[] dilations;
  private final long[] pads;
  private final boolean same;
  private final boolean ceil;

  Window(Call call, long[] kernel) {
    Attributes attributes = call.attributes();
    String autoPad = attributes.string("auto_pad", "NOTSET");
    Call.require(
        Set.of("", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER").contains(autoPad),
        "auto_pad is '",
        autoPad,
        "', not NOTSET, VALID, SAME_UPPER or SAME_LOWER");
    this.kernel = kernel.clone();
    this.strides = perAxis(call, "strides", kernel.length, 1);
    this.dilations = perAxis(call, "dilations", kernel.length, 1);
    this.pads =
        autoPad.equals("VALID")
            ? new long[2 * kernel.length]
            : perAxis(call, "pads", 2 * kernel.length, 0);
    this.same = autoPad.startsWith("SAME");
    this.ceil = attributes.flag("ceil_mode", false);
    for (long size : kernel) {
      Call.require(size > 0, "the kernel ", kernel, " is empty");
    }
  }

  /** An attribute with {@code count} values, each at least {@code least}, which is the default. */
  static long[] perAxis(Call call, String attribute, int count, long least) {
    long[] values = call.attributes().integers(attribute);
    if (values.length == 0) {
      values = new long[count];
      Arrays.fill(values, least);
    }
    Call.require(
        values.length == count, "'", attribute, "' needs ", count, " values, not ", values);
    for (long value : values) {
      Call.require(value >= least, "'", attribute, "' can't be below ", least, ": ", values);
    }
    return values;
  }

  /** The number of places on each spatial axis. */
  Shape over(Shape image) {
    long[] places = sizesOf(image);
    for (int i = 0; i < places.length; i++) {
      long size = places[i];
      if (same) {
        places[i] = Axes.ceilDiv(size, strides[i]);
        continue;
      }
      long room = Math.subtractExact(Math.addExact(size, padding(i)), extent(i));
      long steps = ceil ? Axes.ceilDiv(room, strides[i]) : Math.floorDiv(room, strides[i]);
      // Rounding up must not start a window in the trailing padding.
      if (ceil && steps > 0 && steps * strides[i] >= size + pads[i]) {
        steps--;
      }
      Call.require(steps >= 0, "the kernel ", kernel, " is larger than the padded image ", image);
      places[i] = steps + 1;
    }
    return Shape.of(places);
  }

  /** The spatial sizes that a transposed convolution or an unpooling grows an image to. */
  Shape under(Shape image, long[] extra) {
    long[] sizes = sizesOf(image);
    for (int i = 0; i < sizes.length; i++) {
      long spread = Math.multiplyExact(strides[i], same ? sizes[i] : sizes[i] - 1);
      sizes[i] =
          same ? spread : Math.addExact(spread, Math.addExact(extent(i), extra[i]) - padding(i));
    }
    return Shape.of(sizes);
  }

  private long[] sizesOf(Shape image) {
    Call.require(
        image.rank() == kernel.length && kernel.length > 0,
        "the kernel ",
        kernel,
        " does not suit an image of ",
        image);
    return image.dims();
  }

  private long padding(int axis) {
    return Math.addExact(pads[axis], pads[axis + kernel.length]);
  }

  private long extent(int axis) {
    return Math.addExact(Math.multiplyExact(kernel[axis] - 1, dilations[axis]), 1);
  }
}
