package memprof.formats.onnx.ort;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import memprof.core.Note;
import memprof.core.definition.Setting;
import memprof.core.definition.Settings;
import memprof.core.graph.Phase;
import memprof.core.memory.Buffer;
import memprof.core.memory.Footprint;
import memprof.core.memory.Kind;
import memprof.core.memory.Space;
import memprof.core.memory.Step;
import memprof.formats.onnx.graph.BoundModel;
import memprof.formats.onnx.graph.ModelRuntime;
import memprof.formats.onnx.graph.Value;

/** Inference with ONNX Runtime. */
public final class OnnxRuntime implements ModelRuntime {
  @Override
  public String name() {
    return "onnxruntime";
  }

  @Override
  public boolean supports(Phase phase) {
    return phase == Phase.TEST;
  }

  @Override
  public Set<Setting<?>> settings() {
    return Set.of();
  }

  @Override
  public Run run(BoundModel model, Settings settings) {
    List<Buffer> buffers = new ArrayList<>();
    for (Value weight : model.graph().stored()) {
      buffers.add(
          Buffer.of(
              weight.name(),
              OptionalInt.empty(),
              Kind.PARAMETERS,
              Space.DEVICE,
              weight.bytes(),
              0,
              0));
    }
    List<Step> steps = List.of(new Step(Step.Stage.SETUP, "load"));
    return new Run(
        new Footprint(name(), "ONNX Runtime", Space.DEVICE, steps, buffers),
        architecture -> List.of(),
        List.of(Note.incomplete("ONNX Runtime's activations are not counted.")),
        Optional.empty());
  }
}
