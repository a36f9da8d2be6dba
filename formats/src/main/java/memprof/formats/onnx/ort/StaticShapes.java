package memprof.formats.onnx.ort;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import memprof.core.graph.Shape;
import memprof.formats.onnx.graph.BoundModel;
import memprof.formats.onnx.graph.Graph;
import memprof.formats.onnx.graph.Node;
import memprof.formats.onnx.graph.Value;
import memprof.formats.onnx.ops.Operator;
import memprof.formats.onnx.ops.Operators;

/**
 * What ONNX Runtime knows of each shape when it loads a model, before any input is given. Its
 * planner shares a buffer only between tensors whose shapes it can then prove equal.
 *
 * <p>An axis is a number, a named symbol, or unknown. This follows the file's declarations, and
 * ONNX's own shape inference in outline.
 */
final class StaticShapes {
  private static final String NUMBER = "";
  private static final String UNKNOWN = "?";

  private final Map<String, List<String>> declared;
  private final Map<Value, List<String>> symbols = new HashMap<>();

  /** Values that follow from shapes made of numbers, and so are folded. */
  private final Set<Value> settled = new HashSet<>();

  StaticShapes(BoundModel model) {
    this.declared = model.declaredSymbols();
    follow(model.graph());
  }

  /** Each axis's symbol, empty for a number; nothing if an axis is unknown. */
  Optional<List<String>> of(Value value) {
    return Optional.of(axes(value)).filter(axes -> !axes.contains(UNKNOWN));
  }

  private void follow(Graph graph) {
    graph.inputs().forEach(input -> define(input, all(input, UNKNOWN)));
    for (Node node : graph.nodes()) {
      node.bodies().forEach(this::follow);
      if (!node.output().dependsOnInput()) {
        continue;
      }
      boolean numeric = node.inputs().stream().allMatch(this::isNumeric);
      if (numeric && (node.is("Shape") || node.inputs().stream().allMatch(this::isSettled))) {
        settled.addAll(node.outputs());
      }
      for (Value output : node.outputs()) {
        define(output, infer(node, output, numeric));
      }
    }
  }

  private void define(Value value, List<String> inferred) {
    List<String> stated = declared.getOrDefault(value.name(), List.of());
    symbols.put(value, stated.size() == inferred.size() ? stated : inferred);
  }

  private List<String> infer(Node node, Value output, boolean numeric) {
    Optional<Operator> operator = Operators.find(node.domain(), node.op());
    if (operator.isEmpty() || !node.bodies().isEmpty() || node.inputs().isEmpty()) {
      return all(output, UNKNOWN);
    }
    for (int slot : operator.get().shapeInputs()) {
      if (!node.optionalInput(slot).map(this::isSettled).orElse(true)) {
        return all(output, UNKNOWN);
      }
    }
    if (numeric || node.is("Shape")) {
      return all(output, NUMBER);
    }
    List<String> axes = new ArrayList<>();
    for (int axis = 0; axis < output.shape().rank(); axis++) {
      boolean elementwise = operator.get().sharing() == Operator.Sharing.IN_PLACE;
      axes.add(elementwise ? broadcast(node, output, axis) : axis(node, output, axis));
    }
    return axes;
  }

  private String axis(Node node, Value output, int axis) {
    Value input = node.inputs().get(0);
    int fromEnd = output.shape().rank() - axis;
    switch (node.op()) {
      case "Transpose" -> {
        long[] order = node.attributes().integers("perm");
        return axes(input).get(order.length == 0 ? fromEnd - 1 : input.shape().axis(order[axis]));
      }
      case "MatMul", "MatMulInteger", "MatMulNBits", "Gemm" -> {
        return fromEnd > 2
            ? broadcast(node, output, axis)
            : last(node.input(fromEnd == 2 ? 0 : 1), fromEnd);
      }
      case "Reshape" -> {
        long size = node.input(1).data().map(target -> target.integer(axis)).orElse(-1L);
        return size > 0 ? NUMBER : size == 0 ? bySize(node, output, axis) : UNKNOWN;
      }
      case "Conv", "ConvTranspose", "QLinearConv", "MaxPool", "AveragePool", "Resize" -> {
        String symbol = last(input, fromEnd);
        return axis == 1 ? NUMBER : axis == 0 || symbol.equals(NUMBER) ? symbol : UNKNOWN;
      }
      default -> {
        return bySize(node, output, axis);
      }
    }
  }

  /** An axis is taken for the input axis of its size, the one in the same place first. */
  private String bySize(Node node, Value output, int axis) {
    long size = output.shape().dim(axis);
    for (Value input : node.inputs()) {
      Shape shape = input.shape();
      if (axis < shape.rank() && shape.dim(axis) == size && input.dependsOnInput()) {
        return axes(input).get(axis);
      }
    }
    Value first = node.inputs().get(0);
    if (first.shape().rank() == output.shape().rank() && first.dependsOnInput()) {
      return size == 1 || axes(first).get(axis).equals(NUMBER) ? NUMBER : UNKNOWN;
    }
    for (Value input : node.inputs()) {
      for (int other = 0; other < input.shape().rank() && size > 1; other++) {
        if (input.shape().dim(other) == size) {
          return axes(input).get(other);
        }
      }
    }
    return NUMBER;
  }

  /** A number above 1 decides; symbols must agree. */
  private String broadcast(Node node, Value output, int axis) {
    int fromEnd = output.shape().rank() - axis;
    Set<String> found = new HashSet<>();
    for (Value input : node.is("BatchNormalization") ? List.of(node.input(0)) : node.inputs()) {
      if (fromEnd <= input.shape().rank()) {
        String symbol = last(input, fromEnd);
        if (!symbol.equals(NUMBER)) {
          found.add(symbol);
        } else if (input.shape().dim(-fromEnd) > 1) {
          return NUMBER;
        }
      }
    }
    return found.size() > 1 ? UNKNOWN : found.stream().findAny().orElse(NUMBER);
  }

  private String last(Value value, int fromEnd) {
    List<String> axes = axes(value);
    return fromEnd <= axes.size() ? axes.get(axes.size() - fromEnd) : UNKNOWN;
  }

  private List<String> axes(Value value) {
    List<String> axes = symbols.get(value);
    return axes == null ? all(value, NUMBER) : axes;
  }

  boolean isNumeric(Value value) {
    return Collections.frequency(axes(value), NUMBER) == value.shape().rank();
  }

  private boolean isSettled(Value value) {
    return !value.dependsOnInput() || settled.contains(value);
  }

  private static List<String> all(Value value, String symbol) {
    return Collections.nCopies(value.shape().rank(), symbol);
  }
}
