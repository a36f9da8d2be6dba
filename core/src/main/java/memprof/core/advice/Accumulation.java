package memprof.core.advice;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import memprof.core.Note;
import memprof.core.analysis.Largest;
import memprof.core.analysis.Reruns;
import memprof.core.definition.Binding;
import memprof.core.definition.Definition;
import memprof.core.definition.Optimizer;
import memprof.core.definition.Setting;
import memprof.core.definition.Settings;
import memprof.core.gpu.Architecture;
import memprof.core.graph.Network;
import memprof.core.graph.Phase;
import memprof.core.memory.Buffer;
import memprof.core.memory.Footprint;
import memprof.core.memory.Kind;
import memprof.core.memory.Overhead;
import memprof.core.memory.Step;

/**
 * A definition trained on several small batches for each update. The weights' gradients then stay
 * allocated throughout, and each new one exists beside its sum until it is added.
 */
record Accumulation(Definition plain) implements Definition {
  /** The binding with another footprint. */
  private record Accumulating(Binding plain, Footprint footprint) implements Binding {
    @Override
    public Network network() {
      return plain.network();
    }

    @Override
    public List<Overhead.Item> overhead(Architecture architecture) {
      return plain.overhead(architecture);
    }

    @Override
    public List<Note> notes() {
      return plain.notes();
    }

    @Override
    public Optional<Optimizer> optimizer() {
      return plain.optimizer();
    }
  }

  static Optional<Change> change(Occasion occasion) {
    if (occasion.network().phase() != Phase.TRAIN || occasion.smallerBatch().isEmpty()) {
      return Optional.empty();
    }
    Definition definition = new Accumulation(occasion.definition());
    Optional<Largest> largest =
        occasion
            .largestBatch()
            .map(plain -> new Reruns(definition, occasion.question()).largestBatch());
    long batch =
        new Occasion(definition, occasion.question(), occasion.base(), largest)
            .smallerBatch()
            .orElseThrow();
    long whole = occasion.network().batch();
    return Optional.of(
        new Change(
            "accumulation",
            "Accumulate gradients over "
                + whole / batch
                + " batches of "
                + batch
                + ", which keeps the effective batch at "
                + whole
                + " (the figure counts the gradients that are held between batches)",
            List.of(Edit.option(Setting.BATCH, Long.toString(batch))),
            definition,
            occasion.settings().with(Setting.BATCH, batch)));
  }

  @Override
  public String format() {
    return plain.format();
  }

  @Override
  public Set<Setting<?>> settings() {
    return plain.settings();
  }

  @Override
  public Binding bind(Settings settings) {
    Binding binding = plain.bind(settings);
    Footprint footprint = binding.footprint();
    List<Buffer> buffers = new ArrayList<>();
    for (Buffer buffer : footprint.buffers()) {
      if (buffer.kind() == Kind.PARAMETER_GRADIENTS
          && buffer.first() > 0
          && footprint.steps().get(buffer.last()).stage() != Step.Stage.BACKWARD) {
        buffers.add(
            Buffer.of(
                buffer.name(),
                buffer.layer(),
                buffer.kind(),
                buffer.space(),
                buffer.bytes(),
                0,
                footprint.steps().size() - 1));
        buffers.add(
            Buffer.of(
                buffer.name(),
                buffer.layer(),
                Kind.TEMPORARIES,
                buffer.space(),
                buffer.bytes(),
                buffer.first(),
                buffer.first()));
      } else {
        buffers.add(buffer);
      }
    }
    return new Accumulating(
        binding,
        new Footprint(
            footprint.runtime(), footprint.title(), footprint.space(), footprint.steps(), buffers));
  }
}
