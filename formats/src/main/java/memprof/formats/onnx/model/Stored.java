package memprof.formats.onnx.model;

import java.util.Optional;
import memprof.formats.onnx.graph.Operand;

/**
 * A tensor that the file holds. A sparse one has its dense shape, as runtimes expand it on loading.
 *
 * @param external where its elements lie, if they are in another file and few enough to keep
 */
public record Stored(Operand operand, Optional<External> external) {
  /** A place in a data file, whose path is relative to the model's folder. */
  public record External(String location, long offset) {}

  public static Stored of(Operand operand) {
    return new Stored(operand, Optional.empty());
  }
}
