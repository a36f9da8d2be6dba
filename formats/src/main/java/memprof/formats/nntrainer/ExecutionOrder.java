package memprof.formats.nntrainer;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import memprof.core.InputException;

/**
 * Sorts layers as graph/graph_core.cpp does: the reverse of the order in which a depth-first search
 * finishes them. Of two independent branches the later one therefore runs first.
 */
final class ExecutionOrder {
  /** A layer on the search's path, and its readers that are still to be visited. */
  private record Visit(Node node, Iterator<Node> readers) {}

  private ExecutionOrder() {}

  static List<Node> of(List<Node> nodes) {
    Map<String, List<Node>> readers = new HashMap<>();
    for (Node node : nodes) {
      node.inputs()
          .forEach(
              input -> readers.computeIfAbsent(input.layer(), name -> new ArrayList<>()).add(node));
    }
    Function<Node, Visit> visit =
        node -> new Visit(node, readers.getOrDefault(node.name(), List.of()).iterator());
    Set<String> started = new HashSet<>();
    Set<String> finished = new HashSet<>();
    Deque<Node> order = new ArrayDeque<>();
    Deque<Visit> path = new ArrayDeque<>();
    for (Node root : nodes) {
      if (started.add(root.name())) {
        path.push(visit.apply(root));
      }
      while (!path.isEmpty()) {
        if (!path.element().readers().hasNext()) {
          order.push(path.pop().node());
          finished.add(order.element().name());
          continue;
        }
        Node reader = path.element().readers().next();
        if (started.add(reader.name())) {
          path.push(visit.apply(reader));
        } else if (!finished.contains(reader.name())) {
          throw Node.blame(
              reader.section(), new InputException("input_layers form a cycle through it"));
        }
      }
    }
    return List.copyOf(order);
  }
}
