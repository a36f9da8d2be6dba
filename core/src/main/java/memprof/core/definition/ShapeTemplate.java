package memprof.core.definition;

import java.util.List;
import java.util.OptionalLong;
import memprof.core.graph.Shape;

/**
 * A whole shape in which the batch may appear: what {@code --shape} gives. Empty means the batch.
 */
public record ShapeTemplate(List<OptionalLong> dims) {
  public ShapeTemplate {
    dims = List.copyOf(dims);
  }

  public Shape at(long batch) {
    return Shape.of(dims.stream().mapToLong(dim -> dim.orElse(batch)).toArray());
  }
}
