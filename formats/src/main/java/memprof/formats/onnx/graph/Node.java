package memprof.formats.onnx.graph;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import memprof.core.InputException;
import org.jspecify.annotations.Nullable;

/**
 * One operator of a bound graph.
 *
 * @param index its place in {@link Graph#nodes}; nodes of one graph are equal when these are
 * @param row its index in {@link memprof.core.graph.Network#layers}; inside a subgraph, the row of
 *     the node that owns the subgraph
 * @param domain empty for ONNX's own operators
 * @param inputSlots by position; an omitted optional input is empty
 * @param captured values of enclosing graphs that its subgraphs read
 * @param bodies the subgraphs that may run: an If's branches, or one pass of a loop at its largest
 * @param passes how often a body runs, as far as that is known
 */
public record Node(
    int index,
    int row,
    String name,
    String op,
    String domain,
    int opset,
    Attributes attributes,
    List<Optional<Value>> inputSlots,
    List<Optional<Value>> outputSlots,
    List<Value> captured,
    List<Graph> bodies,
    long passes) {
  public Node {
    inputSlots = List.copyOf(inputSlots);
    outputSlots = List.copyOf(outputSlots);
    captured = List.copyOf(captured);
    bodies = List.copyOf(bodies);
  }

  /** Whether this is the named operator of ONNX's own domain. */
  public boolean is(String wanted) {
    return domain.isEmpty() && op.equals(wanted);
  }

  /** An input that the operator requires. */
  public Value input(int slot) {
    return optionalInput(slot)
        .orElseThrow(() -> new InputException("node '" + name + "' has no input " + slot));
  }

  public Optional<Value> optionalInput(int slot) {
    return slot < inputSlots.size() ? inputSlots.get(slot) : Optional.empty();
  }

  /** Everything that it reads: the inputs that are present, then what its subgraphs capture. */
  public List<Value> inputs() {
    List<Value> all = present(inputSlots);
    if (!captured.isEmpty()) {
      all.addAll(captured);
    }
    return all;
  }

  /** The first output that is present. Every node has one. */
  public Value output() {
    Optional<Value> first = optionalOutput(0);
    return first.isPresent() ? first.get() : outputs().get(0);
  }

  public Optional<Value> optionalOutput(int slot) {
    return slot < outputSlots.size() ? outputSlots.get(slot) : Optional.empty();
  }

  /** The outputs that are present. */
  public List<Value> outputs() {
    return present(outputSlots);
  }

  private static List<Value> present(List<Optional<Value>> slots) {
    List<Value> values = new ArrayList<>(slots.size());
    for (Optional<Value> slot : slots) {
      if (slot.isPresent()) {
        values.add(slot.get());
      }
    }
    return values;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Node node && index == node.index && output().equals(node.output());
  }

  @Override
  public int hashCode() {
    return index;
  }
}
