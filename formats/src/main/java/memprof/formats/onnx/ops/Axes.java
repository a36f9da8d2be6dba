package memprof.formats.onnx.ops;

import java.util.Arrays;
import memprof.core.graph.Shape;

/** Arithmetic on shapes and indices that several families share. */
final class Axes {
  private Axes() {}

  /** NumPy's broadcasting. */
  static Shape broadcast(Shape a, Shape b) {
    if (a.equals(b)) {
      return a;
    }
    long[] dims = new long[Math.max(a.rank(), b.rank())];
    for (int back = 1; back <= dims.length; back++) {
      long x = back <= a.rank() ? a.dim(-back) : 1;
      long y = back <= b.rank() ? b.dim(-back) : 1;
      Call.require(x == y || x == 1 || y == 1, "shapes ", a, " and ", b, " do not broadcast");
      dims[dims.length - back] = x == 1 ? y : x;
    }
    return Shape.of(dims);
  }

  /** The broadcast of every input. */
  static Shape broadcast(Call call) {
    Shape shape = call.shape(0);
    for (int slot = 1; slot < call.inputCount(); slot++) {
      shape = broadcast(shape, call.shape(slot));
    }
    return shape;
  }

  /** Which of {@code rank} axes a list names, counting from either end. */
  static boolean[] marked(long[] axes, int rank) {
    boolean[] marked = new boolean[rank];
    for (long axis : axes) {
      marked[index(axis, rank)] = true;
    }
    return marked;
  }

  /** The listed axes as indices, or every axis if the list is empty. */
  static int[] orAll(long[] axes, int rank) {
    int[] indices = new int[axes.length == 0 ? rank : axes.length];
    Arrays.setAll(indices, i -> axes.length == 0 ? i : index(axes[i], rank));
    return indices;
  }

  static int index(long axis, int rank) {
    Call.require(axis >= -rank && axis < rank, "there is no axis ", axis, " among ", rank);
    return (int) (axis < 0 ? axis + rank : axis);
  }

  static Shape without(Shape shape, int axis) {
    return shape.slice(0, axis).append(after(shape, axis));
  }

  static Shape inserting(Shape shape, int axis, long size) {
    return shape.slice(0, axis).append(size).append(shape.slice(axis, shape.rank()));
  }

  /** The axes that follow one. */
  static Shape after(Shape shape, int axis) {
    return shape.slice(axis + 1, shape.rank());
  }

  /** A division that must leave nothing over; {@code what} names the parts in the message. */
  static long divide(long size, long parts, String what) {
    Call.require(parts > 0 && size % parts == 0, size, " does not divide into ", parts, " ", what);
    return size / parts;
  }

  static long ceilDiv(long a, long b) {
    return Math.negateExact(Math.floorDiv(Math.negateExact(a), b));
  }

  /** The coordinates of an element, from its place in row-major order. */
  static long[] coordinates(Shape shape, long flat) {
    long[] at = new long[shape.rank()];
    long rest = flat;
    for (int axis = at.length - 1; axis >= 0; axis--) {
      at[axis] = rest % shape.dim(axis);
      rest /= shape.dim(axis);
    }
    return at;
  }

  /** The place of an element. Coordinates align at the end and wrap, which broadcasts and tiles. */
  static int flat(Shape shape, long[] at) {
    long flat = 0;
    for (int axis = 0; axis < shape.rank(); axis++) {
      long size = shape.dim(axis);
      flat = flat * size + Math.floorMod(at[at.length - shape.rank() + axis], size);
    }
    return (int) flat;
  }
}
