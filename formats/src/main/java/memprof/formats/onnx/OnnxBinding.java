package memprof.formats.onnx;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import memprof.core.Note;
import memprof.core.definition.Binding;
import memprof.core.definition.Optimizer;
import memprof.core.gpu.Architecture;
import memprof.core.graph.Network;
import memprof.core.memory.Footprint;
import memprof.core.memory.Overhead;
import memprof.formats.onnx.graph.ModelRuntime;
import memprof.formats.onnx.infer.Inference;

/** A model's shapes under one choice of settings, with one runtime's run over them. */
record OnnxBinding(Inference.Result inferred, ModelRuntime.Run run) implements Binding {
  @Override
  public Network network() {
    return inferred.model().network();
  }

  @Override
  public Footprint footprint() {
    return run.footprint();
  }

  @Override
  public List<Overhead.Item> overhead(Architecture architecture) {
    return run.overhead().apply(architecture);
  }

  @Override
  public List<Note> notes() {
    return Stream.concat(inferred.notes().stream(), run.notes().stream()).toList();
  }

  @Override
  public Optional<Optimizer> optimizer() {
    return run.optimizer();
  }

  @Override
  public Optional<String> fixedBatch() {
    return inferred.fixedBatch();
  }

  @Override
  public boolean isBatchAssumed() {
    return inferred.batchAssumed();
  }

  @Override
  public Map<String, Long> dimensions() {
    return inferred.dimensions();
  }

  @Override
  public OptionalLong imageSide() {
    return inferred.imageSide();
  }
}
