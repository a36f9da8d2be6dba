package memprof.core.definition;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import memprof.core.Note;
import memprof.core.gpu.Architecture;
import memprof.core.graph.Network;
import memprof.core.memory.Footprint;
import memprof.core.memory.Overhead;

/** A definition under one choice of settings. */
public interface Binding {
  Network network();

  Footprint footprint();

  /** What the runtime needs beside its tensors, without the driver's reserve. */
  List<Overhead.Item> overhead(Architecture architecture);

  /** Assumptions, warnings, and the parts that can't be seen. */
  List<Note> notes();

  /** The optimizer that was costed, in training. */
  Optional<Optimizer> optimizer();

  /** What the framework itself printed for this net, where the input is its log. */
  default Optional<LoggedFigure> loggedFigure() {
    return Optional.empty();
  }

  /** Why the batch can't simply be changed, where binding at another would not show it. */
  default Optional<String> fixedBatch() {
    return Optional.empty();
  }

  /** Whether neither the file nor an option gives the batch. */
  default boolean isBatchAssumed() {
    return false;
  }

  /** The value of each symbolic dimension, which {@code --fit} may then name. */
  default Map<String, Long> dimensions() {
    return Map.of();
  }

  /** The longer side of the input image, if {@link Setting#IMAGE_SIDE} can resize it. */
  default OptionalLong imageSide() {
    return OptionalLong.empty();
  }

  /** Whether the footprint has all the host memory that a GPU run holds beside the device's. */
  default boolean tracksHostMemory() {
    return false;
  }
}
