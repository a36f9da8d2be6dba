package memprof.formats.onnx.model;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import memprof.core.InputException;

/**
 * Sorts a graph's nodes so that each follows those it reads from, keeping the file's order wherever
 * that allows. ONNX asks for sorted files, but graph editors write others and runtimes accept them.
 */
final class NodeOrder {
  private final Set<String> given;
  private final List<NodeDef> nodes;
  private final Map<String, Integer> producers = new HashMap<>();
  private final Set<String> undefined = new LinkedHashSet<>();

  private record Visit(int node, Iterator<String> reads) {}

  NodeOrder(Set<String> given, List<NodeDef> nodes) {
    this.given = given;
    this.nodes = nodes;
    for (int i = 0; i < nodes.size(); i++) {
      for (String output : nodes.get(i).outputs()) {
        if (!output.isEmpty() && (given.contains(output) || producers.put(output, i) != null)) {
          throw nodes
              .get(i)
              .blame(new InputException("'" + output + "' is defined twice; rename one"));
        }
      }
    }
  }

  /** Records a name as undefined, unless the graph defines it. */
  void read(String name) {
    if (!name.isEmpty() && !given.contains(name) && !producers.containsKey(name)) {
      undefined.add(name);
    }
  }

  List<NodeDef> sorted() {
    List<NodeDef> sorted = new ArrayList<>(nodes.size());
    boolean[] seen = new boolean[nodes.size()];
    boolean[] placed = new boolean[nodes.size()];
    Deque<Visit> path = new ArrayDeque<>();
    for (int start = 0; start < nodes.size(); start++) {
      if (!seen[start]) {
        seen[start] = true;
        path.push(visit(start));
      }
      while (!path.isEmpty()) {
        Visit top = path.element();
        if (!top.reads().hasNext()) {
          placed[top.node()] = true;
          sorted.add(nodes.get(path.pop().node()));
          continue;
        }
        String name = top.reads().next();
        Integer producer = producers.get(name);
        if (producer == null) {
          read(name);
        } else if (!seen[producer]) {
          seen[producer] = true;
          path.push(visit(producer));
        } else if (!placed[producer]) {
          throw nodes
              .get(top.node())
              .blame(
                  new InputException("it reads '" + name + "', which depends on its own output"));
        }
      }
    }
    return Collections.unmodifiableList(sorted);
  }

  /** Complete once {@link #sorted} has run. */
  Set<String> undefined() {
    return Collections.unmodifiableSet(undefined);
  }

  private Visit visit(int node) {
    List<String> reads = new ArrayList<>(nodes.get(node).inputs());
    reads.addAll(nodes.get(node).captured());
    return new Visit(node, reads.iterator());
  }
}
