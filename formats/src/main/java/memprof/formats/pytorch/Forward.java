package memprof.formats.pytorch;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import memprof.core.InputException;
import memprof.core.graph.DataType;
import memprof.core.memory.Kind;
import memprof.core.memory.Step;
import memprof.formats.onnx.graph.Graph;
import memprof.formats.onnx.graph.Node;
import memprof.formats.onnx.graph.Value;
import memprof.formats.pytorch.eager.Layout;
import memprof.formats.pytorch.eager.Tensor;
import memprof.formats.pytorch.eager.Timeline;
import memprof.formats.pytorch.eager.Torch;
import memprof.formats.pytorch.export.Modules;
import memprof.formats.pytorch.export.Recogniser;
import memprof.formats.pytorch.operators.Call;
import memprof.formats.pytorch.operators.Operators;

/** The forward pass: gives each value of the graph a tensor, and plays each node by its rule. */
final class Forward {
  /** A list of whole numbers up to this long is taken for a shape, which lives in Python. */
  private static final int LONGEST_SHAPE = 16;

  /** Layers after which an activation is written in place. None of them keeps its output. */
  private static final Set<String> OVERWRITTEN =
      Set.of("Conv", "ConvTranspose", "BatchNormalization", "GroupNormalization", "Add");

  private final Torch torch;
  private final Timeline timeline;
  private final Graph graph;
  private final Recipe recipe;
  private final Set<Value> orthogonal;
  private final Map<Value, Tensor> tensors = new HashMap<>();
  private final Map<Value, Tensor> parametrized = new HashMap<>();
  private final List<Parameter> parameters = new ArrayList<>();
  private final SortedSet<String> withoutRule = new TreeSet<>();

  /** A parameter, with the row of the first layer that uses it. */
  record Parameter(String name, OptionalInt layer, Tensor tensor) {}

  Forward(Torch torch, Graph graph, Recipe recipe, Set<Value> orthogonal) {
    this.torch = torch;
    this.timeline = torch.timeline();
    this.graph = graph;
    this.recipe = recipe;
    this.orthogonal = orthogonal;
  }

  /** Moves a parameter to the device. */
  void load(Value value, boolean trained) {
    Tensor tensor = resident(value);
    tensors.put(value, tensor);
    parameters.add(new Parameter(value.name(), firstLayer(value), tensor));
    if (trained) {
      torch.autograd().train(tensor);
    }
  }

  /** Runs the model. The caller holds its inputs and outputs to the end. */
  void run() {
    for (int row = 0; row < graph.inputs().size(); row++) {
      Value input = graph.inputs().get(row);
      Kind kind = input.kvCache() ? Kind.KV_CACHE : Kind.INPUTS;
      tensors.put(
          input,
          timeline.input(input.name(), OptionalInt.of(row), kind, input.shape(), type(input)));
    }
    graph.initializers().forEach(this::tensor);
    Modules modules = new Modules(graph);
    for (Node node : graph.nodes()) {
      try {
        play(node);
      } catch (InputException e) {
        throw e.about("node '" + node.name() + "'");
      }
      modules.releasedAfter(node).forEach(argument -> timeline.hold(tensor(argument)));
    }
    for (Value output : graph.outputs()) {
      timeline.read(tensor(output));
      timeline.holdToEnd(tensor(output));
    }
  }

  List<Parameter> parameters() {
    return parameters;
  }

  /** The operators that were given the default cost, with their domain where it isn't ONNX's. */
  SortedSet<String> withoutRule() {
    return withoutRule;
  }

  /** What is stored in the file, and is no parameter, comes to the device when first asked for. */
  Tensor tensor(Value value) {
    return tensors.computeIfAbsent(
        value, v -> isPythonValue(v) ? timeline.onHost(v.shape(), type(v)) : resident(v));
  }

  private void play(Node node) {
    Value output = node.output();
    if (output.isStored() || tensors.containsKey(output) || runsInPython(node)) {
      return;
    }
    Step step = new Step(Step.Stage.FORWARD, node.name());
    timeline.enter(
        new Timeline.Owner(step, OptionalInt.of(node.row()), output.name(), kind(output)));
    if (!Operators.hasRule(node)) {
      withoutRule.add(node.domain().isEmpty() ? node.op() : node.domain() + "." + node.op());
    }
    List<Tensor> results =
        Operators.run(new Call(torch, node, this::operand, recipe.floatType(), mayOverwrite(node)));
    List<Value> outputs = node.outputs();
    for (int i = 0; i < outputs.size(); i++) {
      Value value = outputs.get(i);
      if (i < results.size()) {
        tensors.put(value, results.get(i));
      } else if (graph.isOutput(value) || !graph.consumers(value).isEmpty()) {
        timeline.enter(timeline.owner().making(value.name(), kind(value)));
        tensors.put(value, timeline.allocate(Layout.contiguous(value.shape()), type(value)));
      }
    }
  }

  private Tensor operand(Value value) {
    return orthogonal.contains(value)
        ? parametrized.computeIfAbsent(value, v -> Orthogonal.apply(torch, tensor(v), v.name()))
        : tensor(value);
  }

  private boolean runsInPython(Node node) {
    if (Recogniser.readsOnlyShape(node)) {
      tensors.put(node.output(), timeline.onHost(node.output().shape(), node.output().type()));
      return true;
    }
    return node.outputs().stream().allMatch(Forward::isPythonValue)
        && node.inputs().stream()
            .noneMatch(input -> tensors.containsKey(input) && tensor(input).requiresGrad());
  }

  private static boolean isPythonValue(Value value) {
    long longest = Tensor.isFloating(value.type()) ? 1 : LONGEST_SHAPE;
    return value.origin() != Value.Origin.ACTIVATION
        && value.shape().rank() <= 1
        && value.shape().elements() <= longest;
  }

  /** Convolutional nets are written with {@code inplace=True}, and others rarely. */
  private boolean mayOverwrite(Node node) {
    return node.optionalInput(0)
        .filter(x -> x.shape().rank() >= 4 && graph.consumers(x).size() == 1 && !graph.isOutput(x))
        .flatMap(graph::producer)
        .filter(producer -> OVERWRITTEN.contains(producer.op()))
        .isPresent();
  }

  private Tensor resident(Value value) {
    return timeline.state(
        value.name(), firstLayer(value), Kind.PARAMETERS, value.shape(), type(value));
  }

  private OptionalInt firstLayer(Value value) {
    List<Node> readers = graph.consumers(value);
    return readers.isEmpty() ? OptionalInt.empty() : OptionalInt.of(readers.get(0).row());
  }

  private DataType type(Value value) {
    return recipe.typeOf(value.type());
  }

  private static Kind kind(Value value) {
    if (value.kvCache()) {
      return Kind.KV_CACHE;
    }
    return value.dependsOnInput() ? Kind.ACTIVATIONS : Kind.DERIVED_WEIGHTS;
  }
}
