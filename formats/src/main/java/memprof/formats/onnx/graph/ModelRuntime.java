package memprof.formats.onnx.graph;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import memprof.core.Note;
import memprof.core.definition.Optimizer;
import memprof.core.definition.Setting;
import memprof.core.definition.Settings;
import memprof.core.gpu.Architecture;
import memprof.core.graph.Phase;
import memprof.core.memory.Footprint;
import memprof.core.memory.Overhead;

/** A program that runs ONNX models, and the memory that it takes to do so. */
public interface ModelRuntime {
  /** The name that {@code --runtime} takes. */
  String name();

  boolean supports(Phase phase);

  /** The settings that only it reads. They are refused when another runtime is chosen. */
  Set<Setting<?>> settings();

  /**
   * Lays out one run.
   *
   * @throws memprof.core.InputException if one of its settings would have no effect
   */
  Run run(BoundModel model, Settings settings);

  /**
   * What one run holds.
   *
   * @param overhead what it needs beside its tensors, without the driver's reserve
   * @param optimizer the one that was costed, in training
   */
  record Run(
      Footprint footprint,
      Function<Architecture, List<Overhead.Item>> overhead,
      List<Note> notes,
      Optional<Optimizer> optimizer) {
    public Run {
      notes = List.copyOf(notes);
    }
  }
}
