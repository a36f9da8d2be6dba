package memprof.core.plan;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import memprof.core.graph.Layer;
import memprof.core.graph.Shape;
import memprof.core.graph.Tensor;
import memprof.core.memory.Buffer;
import memprof.core.memory.Kind;
import memprof.core.memory.Step;

/** The layers that run forward: when each runs, and how far its results reach. */
final class ForwardPass {
  private final Workload workload;
  private final int[] lastReader;
  private final int[] lastWriter;
  private final int[] endStep;

  ForwardPass(Workload workload) {
    this.workload = workload;
    List<Buffer> made = workload.buffers().stream().filter(this::makes).toList();
    int layers = made.stream().mapToInt(buffer -> buffer.layer().getAsInt() + 1).max().orElse(0);
    int lastForward = made.stream().mapToInt(Buffer::first).max().orElse(0);
    while (lastForward + 1 < workload.steps().size()
        && workload.stage(lastForward + 1) == Step.Stage.FORWARD) {
      lastForward++;
    }
    endStep = new int[layers];
    Arrays.fill(endStep, lastForward);
    for (Buffer buffer : made) {
      int before = buffer.layer().getAsInt() - 1;
      if (before >= 0) {
        endStep[before] = Math.min(endStep[before], buffer.first() - 1);
      }
    }
    for (int layer = layers - 2; layer >= 0; layer--) {
      endStep[layer] = Math.min(endStep[layer], endStep[layer + 1]);
    }
    lastReader = IntStream.range(0, layers).toArray();
    lastWriter = lastReader.clone();
    followValues(workload.network().layers().subList(0, layers), made);
  }

  /** Whether the buffer is an activation that a layer makes on the way forward. */
  boolean makes(Buffer buffer) {
    return buffer.kind() == Kind.ACTIVATIONS
        && buffer.layer().isPresent()
        && workload.stage(buffer.first()) == Step.Stage.FORWARD;
  }

  /** Whether the backward pass reads it, and nothing after that. */
  boolean saves(Buffer buffer) {
    return makes(buffer)
        && !workload.stays(buffer)
        && workload.stage(buffer.lastUse()) == Step.Stage.BACKWARD;
  }

  int layers() {
    return endStep.length;
  }

  /** The last layer that reads what this one allocates. */
  int lastReader(int layer) {
    return lastReader[layer];
  }

  /** A step by which the layer has certainly run. */
  int endStep(int layer) {
    return endStep[layer];
  }

  /** Whether no later layer writes over what the layers up to this one have made. */
  boolean isSettledAfter(int layer) {
    return lastWriter[layer] == layer;
  }

  /**
   * Follows each value to its readers. The runtime's buffers say which layers allocate, since a
   * runtime may copy where the graph shares, and share where it copies.
   */
  private void followValues(List<Layer> layers, List<Buffer> made) {
    Map<Integer, Set<String>> allocated =
        made.stream()
            .collect(
                Collectors.groupingBy(
                    buffer -> buffer.layer().getAsInt(),
                    Collectors.mapping(Buffer::name, Collectors.toSet())));
    Map<String, Integer> readUntil = new HashMap<>();
    Map<String, Integer> writtenUntil = new HashMap<>();
    for (int i = layers.size() - 1; i >= 0; i--) {
      Layer layer = layers.get(i);
      for (Tensor output : layer.outputs()) {
        lastReader[i] =
            Math.max(lastReader[i], Objects.requireNonNullElse(readUntil.remove(output.name()), i));
        lastWriter[i] =
            Math.max(
                lastWriter[i], Objects.requireNonNullElse(writtenUntil.remove(output.name()), i));
      }
      Set<String> own = allocated.getOrDefault(i, Set.of());
      Map<Integer, Shape> reused = new HashMap<>();
      layer.outputs().stream()
          .filter(output -> !own.contains(output.name()))
          .forEach(output -> reused.put(output.storage(), output.shape()));
      for (Tensor input : layer.inputs()) {
        Shape shape = reused.get(input.storage());
        boolean passedOn =
            shape != null
                || (own.isEmpty()
                    && !layer.outputs().isEmpty()
                    && layer.outputs().get(0).type() == input.type());
        readUntil.merge(input.name(), passedOn ? lastReader[i] : i, Math::max);
        // A view has another shape. An output with its input's storage and shape may have changed
        // it.
        if (input.role() == Tensor.Role.ACTIVATION && input.shape().equals(shape)) {
          writtenUntil.merge(input.name(), i, Math::max);
        }
      }
    }
    for (int i = 1; i < layers.size(); i++) {
      lastWriter[i] = Math.max(lastWriter[i], lastWriter[i - 1]);
    }
  }
}
