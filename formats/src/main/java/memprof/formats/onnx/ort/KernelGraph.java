package memprof.formats.onnx.ort;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import memprof.formats.onnx.graph.Graph;
import memprof.formats.onnx.graph.Node;
import memprof.formats.onnx.graph.Value;

/** A graph while ONNX Runtime's optimiser rewrites it. Mutable, and used for one run. */
final class KernelGraph {
  private final Graph source;
  private final Set<Value> folded;
  private final Map<Integer, Kernel> kernels = new TreeMap<>();
  private final Map<Value, Kernel> producers = new HashMap<>();
  private final Map<Value, Set<Kernel>> consumers = new HashMap<>();
  private int nextOrder;

  /** Leaves out the nodes that constant folding and the eliminations of level 1 remove. */
  KernelGraph(Graph source, Set<Value> folded) {
    this.source = source;
    this.folded = folded;
    this.nextOrder = source.nodes().size();
    Map<Value, Value> replaced = new HashMap<>();
    for (Node node : source.nodes()) {
      if (isConstant(node.output())) {
        continue;
      }
      List<Value> inputs = node.inputs();
      inputs.replaceAll(input -> replaced.getOrDefault(input, input));
      if (doesNothing(node)) {
        replaced.put(node.output(), inputs.get(0));
      } else {
        add(new Kernel(node.index(), node.op(), node, inputs, node.outputs()));
      }
    }
  }

  /** A copy, in ONNX Runtime's order of node indices. */
  List<Kernel> kernels() {
    return new ArrayList<>(kernels.values());
  }

  boolean contains(Kernel kernel) {
    return kernel.equals(producers.get(kernel.output()));
  }

  boolean isConstant(Value value) {
    return value.isStored() || folded.contains(value);
  }

  boolean isOutput(Value value) {
    return source.isOutput(value);
  }

  Optional<Kernel> producer(Value value) {
    return Optional.ofNullable(producers.get(value));
  }

  /** The one kernel that reads a value, if nothing else does. */
  Optional<Kernel> onlyConsumer(Value value) {
    Set<Kernel> readers = consumersOf(value);
    return readers.size() == 1 && !isOutput(value)
        ? Optional.of(readers.iterator().next())
        : Optional.empty();
  }

  /**
   * Replaces kernels by one, unless a value between them is needed elsewhere.
   *
   * @param group ends with the kernel whose outputs remain
   * @param inPlace whether {@code main} is edited, and so keeps its index, or a new node is added
   */
  void fuse(List<Kernel> group, Kernel main, String op, boolean inPlace) {
    Kernel last = group.get(group.size() - 1);
    Set<Value> inputs = new LinkedHashSet<>(main.inputs());
    group.forEach(member -> inputs.addAll(member.inputs()));
    for (Kernel member : group.subList(0, group.size() - 1)) {
      for (Value between : member.outputs()) {
        if (isOutput(between) || !group.containsAll(consumersOf(between))) {
          return;
        }
        inputs.remove(between);
      }
    }
    for (Kernel member : group) {
      kernels.remove(member.order());
      member.outputs().forEach(producers::remove);
      member.inputs().forEach(input -> consumersOf(input).remove(member));
    }
    int order = inPlace ? main.order() : nextOrder++;
    add(new Kernel(order, op, main.node(), List.copyOf(inputs), last.outputs()));
  }

  /**
   * Depth first from the last node that nothing reads, and from each node's latest producer, as
   * {@code Graph::ReverseDFSFrom} goes in core/graph/graph.cc.
   */
  List<Kernel> executionOrder() {
    record Visit(Kernel kernel, boolean leaving) {}
    Deque<Visit> stack = new ArrayDeque<>();
    for (Kernel kernel : kernels.values()) {
      if (kernel.outputs().stream().allMatch(output -> consumersOf(output).isEmpty())) {
        stack.push(new Visit(kernel, false));
      }
    }
    List<Kernel> order = new ArrayList<>();
    Set<Kernel> entered = new HashSet<>();
    while (!stack.isEmpty()) {
      Visit visit = stack.pop();
      if (visit.leaving()) {
        order.add(visit.kernel());
      } else if (entered.add(visit.kernel())) {
        stack.push(new Visit(visit.kernel(), true));
        Map<Integer, Kernel> sources = new TreeMap<>();
        for (Value input : visit.kernel().inputs()) {
          producer(input).ifPresent(source -> sources.put(source.order(), source));
        }
        sources.values().forEach(source -> stack.push(new Visit(source, false)));
      }
    }
    return order;
  }

  private Set<Kernel> consumersOf(Value value) {
    return consumers.computeIfAbsent(value, key -> new HashSet<>(2));
  }

  private void add(Kernel kernel) {
    kernels.put(kernel.order(), kernel);
    kernel.outputs().forEach(output -> producers.put(output, kernel));
    kernel.inputs().forEach(input -> consumersOf(input).add(kernel));
  }

  private boolean doesNothing(Node node) {
    if (node.outputs().stream().anyMatch(source::isOutput) || node.optionalOutput(0).isEmpty()) {
      return false;
    }
    return switch (node.domain().isEmpty() ? node.op() : "") {
      case "Identity" -> true;
      case "Dropout" ->
          node.optionalOutput(1).map(mask -> source.consumers(mask).isEmpty()).orElse(true);
      case "Cast", "CastLike" -> node.input(0).type() == node.output().type();
      case "Slice" -> takesEverything(node);
      default -> false;
    };
  }

  private boolean takesEverything(Node slice) {
    return slice.input(0).shape().equals(slice.output().shape())
        && slice.optionalInput(2).filter(this::isConstant).flatMap(Value::data).stream()
            .flatMapToLong(ends -> Arrays.stream(ends.integers()))
            .anyMatch(end -> end == Long.MAX_VALUE);
  }
}
