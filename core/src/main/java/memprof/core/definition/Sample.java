package memprof.core.definition;

import java.util.Optional;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;

/** One sample of an input, without the batch axis: what {@code --input} gives. */
public record Sample(Shape shape, Optional<DataType> type) {}
