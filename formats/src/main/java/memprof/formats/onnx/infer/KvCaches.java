package memprof.formats.onnx.infer;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import memprof.formats.onnx.model.GraphDef;
import memprof.formats.onnx.model.NodeDef;
import memprof.formats.onnx.ops.Operator;
import memprof.formats.onnx.ops.Operators;

/**
 * Finds a decoder's past and present keys and values: the graph inputs and outputs that an
 * attention operator takes as such, that extend one another, or that are named so.
 */
final class KvCaches {
  private static final Pattern NAME =
      Pattern.compile(
          "(?i)(past|present)(?![a-z]).*|.*(kv|key|value|[^a-z][kv])[._]?cache.*|.*past_key.*");

  private KvCaches() {}

  static Set<String> in(GraphDef graph) {
    Set<String> inputs = new HashSet<>();
    graph.fedInputs().stream()
        .filter(input -> BatchAxes.dims(input).size() >= 3)
        .forEach(input -> inputs.add(input.name()));
    Set<String> outputs = new HashSet<>();
    graph.outputs().forEach(output -> outputs.add(output.name()));
    Set<String> caches = new HashSet<>();
    Stream.concat(inputs.stream(), outputs.stream())
        .filter(NAME.asMatchPredicate())
        .forEach(caches::add);
    for (NodeDef node : graph.nodes()) {
      if (node.is("TensorScatter") && !node.inputs().isEmpty()) {
        caches.add(node.inputs().get(0));
        caches.addAll(node.outputs());
      }
      Set<Integer> slots =
          Operators.find(node.domain(), node.op()).map(Operator::cacheInputs).orElse(Set.of());
      slots.stream()
          .filter(slot -> slot < node.inputs().size())
          .map(node.inputs()::get)
          .forEach(caches::add);
      node.outputs().stream().skip(1).limit(slots.size()).forEach(caches::add);
    }
    caches.removeIf(name -> !inputs.contains(name) && !outputs.contains(name));
    return caches;
  }
}
