package memprof.formats.caffe2;

import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;

/**
 * A tensor in the workspace.
 *
 * @param values the contents of a small integer tensor, where the net fixes them
 */
record Blob(DataType type, Shape shape, Optional<List<Long>> values) {
  Blob(DataType type, Shape shape) {
    this(type, shape, Optional.empty());
  }

  static Blob ofValues(DataType type, List<Long> values) {
    return new Blob(type, Shape.of(values.size()), Optional.of(values));
  }

  /** An int64 vector that spells a shape. */
  static Blob describing(Shape shape) {
    return ofValues(DataType.INT64, LongStream.of(shape.dims()).boxed().toList());
  }

  long bytes() {
    return type.bytes(shape.elements());
  }
}
