package memprof.formats.onnx.graph;

import java.util.List;
import java.util.Map;
import memprof.core.graph.Network;
import memprof.core.graph.Phase;

/**
 * A model under one choice of batch and dimensions.
 *
 * @param network its rows: one for each of the graph's inputs, in order, then one for each node
 * @param producer the file's {@code producer_name}, such as {@code pytorch}
 * @param declaredSymbols for each value whose every axis the file declares, each axis's symbol; the
 *     empty string stands for a number
 */
public record BoundModel(
    Graph graph, Network network, String producer, Map<String, List<String>> declaredSymbols) {
  public long batch() {
    return network.batch();
  }

  public Phase phase() {
    return network.phase();
  }
}
