package memprof.core.graph;

import java.util.List;
import memprof.core.Position;

/**
 * One operation, and one row of the report.
 *
 * @param parameterBytes the weights that this layer is the first to use, so that rows sum to the
 *     total even where weights are shared
 */
public record Layer(
    String name,
    String type,
    List<Tensor> inputs,
    List<Tensor> outputs,
    long parameterBytes,
    Position position) {
  public Layer {
    inputs = List.copyOf(inputs);
    outputs = List.copyOf(outputs);
    if (parameterBytes < 0) {
      throw new IllegalArgumentException("negative parameter size in " + name);
    }
  }
}
