package memprof.formats.onnx.graph;

import java.util.List;
import java.util.Optional;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;

/**
 * What is known of a tensor before the net runs.
 *
 * @param shape for a sequence, one axis as long as all its items together
 * @param data the elements, where they are few and follow from the file and the input shapes
 * @param items the shape of each item, if this is a sequence
 */
public record Operand(
    DataType type, Shape shape, Optional<Numbers> data, Optional<List<Shape>> items) {
  public Operand {
    if (data.isPresent() && data.get().size() != shape.elements()) {
      throw new IllegalArgumentException(data.get().size() + " elements in shape " + shape);
    }
  }

  public static Operand of(DataType type, Shape shape) {
    return new Operand(type, shape, Optional.empty(), Optional.empty());
  }

  public static Operand sequence(DataType type, List<Shape> items) {
    long elements = 0;
    for (Shape item : items) {
      elements = Math.addExact(elements, item.elements());
    }
    return new Operand(type, Shape.of(elements), Optional.empty(), Optional.of(List.copyOf(items)));
  }

  public Operand holding(Numbers numbers) {
    return new Operand(type, shape, Optional.of(numbers), items);
  }

  public Operand withoutData() {
    return new Operand(type, shape, Optional.empty(), items);
  }

  public long bytes() {
    return type.bytes(shape.elements());
  }
}
