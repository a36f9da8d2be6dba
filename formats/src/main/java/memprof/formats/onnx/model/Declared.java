package memprof.formats.onnx.model;

import java.util.List;
import java.util.Optional;
import memprof.core.Position;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import memprof.formats.onnx.graph.Operand;

/**
 * What a file says of a value. Any of it may be missing.
 *
 * @param isCollection whether it is a sequence or a map, whose length no file states
 */
public record Declared(
    String name,
    Optional<DataType> type,
    Optional<List<Dim>> dims,
    boolean isCollection,
    Position position) {
  /** The tensor, if it has a type and a number for every size. */
  public Optional<Operand> fixed() {
    return dims.filter(all -> !isCollection && all.stream().allMatch(dim -> dim.size().isPresent()))
        .map(all -> Shape.of(all.stream().map(dim -> dim.size().orElseThrow()).toList()))
        .flatMap(shape -> type.map(element -> Operand.of(element, shape)));
  }

  public static Declared nameOnly(String name, Position position) {
    return new Declared(name, Optional.empty(), Optional.empty(), false, position);
  }
}
