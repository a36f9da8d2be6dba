package memprof.formats.pytorch.operators;

import java.util.Arrays;
import java.util.List;
import memprof.core.graph.Shape;

/** Broadcasting of shapes that the reader has already found to agree. */
final class Broadcast {
  private Broadcast() {}

  static Shape of(List<Shape> shapes) {
    long[] dims = new long[shapes.stream().mapToInt(Shape::rank).max().orElse(0)];
    Arrays.fill(dims, 1);
    for (Shape shape : shapes) {
      for (int back = 1; back <= shape.rank(); back++) {
        if (dims[dims.length - back] == 1) {
          dims[dims.length - back] = shape.dim(-back);
        }
      }
    }
    return Shape.of(dims);
  }
}
