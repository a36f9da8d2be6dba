package memprof.core.plan;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import memprof.core.Note;
import memprof.core.Words;
import memprof.core.graph.Layer;
import memprof.core.graph.Network;
import memprof.core.memory.Footprint;
import memprof.core.memory.Peak;

/**
 * Every planner's outcome for one net.
 *
 * @param unplannedBytes the most that the runtime's own inputs, activations and gradients hold
 */
public record Plans(long unplannedBytes, List<Outcome> outcomes, List<Note> notes) {
  /** {@code keep} names blobs that no plan may free or share. */
  public static Plans of(Network network, Footprint footprint, List<String> keep) {
    Workload workload = Workload.of(network, footprint, keep);
    return new Plans(
        Peak.of(workload.buffers()).bytes(),
        List.of(
            Release.plan(workload),
            TwoEnded.plan(workload),
            SharedGradients.plan(workload),
            Arena.plan(workload),
            Recompute.plan(workload)),
        unknown(network, keep));
  }

  /** What release frees, in order. */
  public List<Plan.Free> frees() {
    for (Outcome outcome : outcomes) {
      if (outcome instanceof Plan plan && plan.detail() instanceof Plan.Frees frees) {
        return frees.frees();
      }
    }
    return List.of();
  }

  private static List<Note> unknown(Network network, List<String> keep) {
    Set<String> names = new LinkedHashSet<>(keep);
    for (Layer layer : network.layers()) {
      layer.inputs().forEach(tensor -> names.remove(tensor.name()));
      layer.outputs().forEach(tensor -> names.remove(tensor.name()));
    }
    return names.isEmpty()
        ? List.of()
        : List.of(
            Note.warning("--keep names " + Words.someOf(names) + ", which the net does not have."));
  }
}
