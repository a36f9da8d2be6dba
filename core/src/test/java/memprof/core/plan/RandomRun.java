package memprof.core.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import memprof.core.Position;
import memprof.core.graph.DataType;
import memprof.core.graph.Layer;
import memprof.core.graph.Network;
import memprof.core.graph.Phase;
import memprof.core.graph.Shape;
import memprof.core.graph.Tensor;
import memprof.core.memory.Buffer;
import memprof.core.memory.Footprint;
import memprof.core.memory.Kind;
import memprof.core.memory.Space;
import memprof.core.memory.Step;

/**
 * A generated graph, run by a runtime that frees nothing. It remembers every step at which each
 * buffer is touched, which the planners never see.
 */
final class RandomRun {
  final List<Layer> layers = new ArrayList<>();
  final Map<String, TreeSet<Integer>> touches = new LinkedHashMap<>();
  final Map<String, Long> bytes = new HashMap<>();

  /** What the layers that write each activation read. */
  final Map<String, Set<String>> sources = new HashMap<>();

  final List<String> keep = new ArrayList<>();
  final Set<String> results = new HashSet<>();
  final List<Step> steps = new ArrayList<>();
  private final Map<String, Integer> owners = new HashMap<>();
  private final boolean training;

  /** {@code skips} is the chance that a layer also reads an older result. */
  RandomRun(long seed, int size, boolean training, double skips) {
    this.training = training;
    Random random = new Random(seed);
    List<Tensor> made = new ArrayList<>();
    made.add(tensor(0, random, Tensor.Role.INPUT));
    run(List.of(), made.get(0));
    for (int i = 1; i < size; i++) {
      Tensor latest = made.get(made.size() - 1);
      if (i > 1 && random.nextInt(5) == 0) {
        run(List.of(latest), latest);
        continue;
      }
      List<Tensor> inputs =
          random.nextDouble() < skips
              ? List.of(latest, made.get(random.nextInt(made.size())))
              : List.of(latest);
      made.add(tensor(i, random, Tensor.Role.ACTIVATION));
      run(inputs, made.get(made.size() - 1));
    }
    if (training) {
      backward(random);
    }
    steps.add(new Step(training ? Step.Stage.UPDATE : Step.Stage.FORWARD, "end"));
    results.add(made.get(made.size() - 1).name());
    if (skips > 0 && random.nextBoolean()) {
      keep.add(made.get(random.nextInt(made.size())).name());
    }
  }

  Plans plans() {
    List<Buffer> buffers = new ArrayList<>();
    int end = steps.size() - 1;
    touches.forEach(
        (name, at) -> {
          Kind kind =
              name.endsWith("'")
                  ? Kind.ACTIVATION_GRADIENTS
                  : name.equals("t0") ? Kind.INPUTS : Kind.ACTIVATIONS;
          buffers.add(
              Buffer.of(
                      name,
                      OptionalInt.of(owners.get(name)),
                      kind,
                      Space.DEVICE,
                      bytes.get(name),
                      at.first(),
                      at.last())
                  .heldUntil(end));
        });
    buffers.add(
        Buffer.of("weights", OptionalInt.empty(), Kind.PARAMETERS, Space.DEVICE, 1000, 0, end));
    return Plans.of(
        new Network("", training ? Phase.TRAIN : Phase.TEST, 1, layers, results),
        new Footprint("", "", Space.DEVICE, steps, buffers),
        keep);
  }

  /** The buffers that must last to the end. */
  boolean stays(String name) {
    return name.equals("t0") || results.contains(name) || keep.contains(name);
  }

  private static Tensor tensor(int index, Random random, Tensor.Role role) {
    return new Tensor(
        "t" + index,
        DataType.UINT8,
        Shape.of(1 + random.nextInt(random.nextBoolean() ? 8 : 500)),
        index,
        role);
  }

  private void run(List<Tensor> inputs, Tensor output) {
    steps.add(new Step(Step.Stage.FORWARD, Integer.toString(steps.size())));
    owners.putIfAbsent(output.name(), layers.size());
    layers.add(
        new Layer(
            "layer" + layers.size(), "Any", inputs, List.of(output), 0, Position.of("generated")));
    inputs.forEach(input -> touch(input.name(), input));
    touch(output.name(), output);
    Set<String> read = sources.computeIfAbsent(output.name(), name -> new HashSet<>());
    inputs.stream().filter(input -> !input.equals(output)).forEach(input -> read.add(input.name()));
  }

  private void backward(Random random) {
    for (int i = layers.size() - 1; i > 0; i--) {
      steps.add(new Step(Step.Stage.BACKWARD, Integer.toString(steps.size())));
      List<Tensor> tensors = new ArrayList<>(layers.get(i).inputs());
      tensors.addAll(layers.get(i).outputs());
      for (Tensor tensor : tensors) {
        owners.putIfAbsent(tensor.name() + "'", i);
        touch(tensor.name() + "'", tensor);
        if (random.nextBoolean()) {
          touch(tensor.name(), tensor);
        }
      }
    }
  }

  private void touch(String name, Tensor like) {
    bytes.put(name, like.bytes());
    touches.computeIfAbsent(name, unused -> new TreeSet<>()).add(steps.size() - 1);
  }
}
