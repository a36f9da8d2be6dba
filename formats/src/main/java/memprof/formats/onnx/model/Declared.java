package memprof.formats.onnx.model;

import java.util.List;
import java.util.Optional;
import memprof.core.Position;
import memprof.core.graph.DataType;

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
  public static Declared nameOnly(String name, Position position) {
    return new Declared(name, Optional.empty(), Optional.empty(), false, position);
  }
}
