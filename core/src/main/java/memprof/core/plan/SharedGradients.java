package memprof.core.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.TreeSet;
import memprof.core.graph.Phase;
import memprof.core.memory.Buffer;
import memprof.core.memory.Kind;

/**
 * Activation gradients take turns in a few buffers, as with {@code share_grad_blobs} in Caffe2's
 * memonger. Each takes the smallest free buffer that holds it, or else grows the largest. All other
 * buffers stay as the runtime has them.
 */
final class SharedGradients {
  /** A shared buffer, and the size that it has so far. */
  private record Slot(int index, long bytes) {}

  private record Turn(Buffer gradient, Slot slot) {}

  private SharedGradients() {}

  static Outcome plan(Workload workload) {
    List<Buffer> planned = new ArrayList<>();
    List<Buffer> gradients = new ArrayList<>();
    for (Buffer buffer : workload.buffers()) {
      (buffer.kind() == Kind.ACTIVATION_GRADIENTS && !workload.stays(buffer) ? gradients : planned)
          .add(buffer);
    }
    if (workload.network().phase() != Phase.TRAIN || gradients.isEmpty()) {
      return new Outcome.Inapplicable(
          Planner.SHARED_GRADIENTS, "it is for training, and no activation has a gradient here");
    }
    gradients.sort(
        Comparator.comparingInt(Buffer::first).thenComparingLong(buffer -> -buffer.bytes()));
    List<Long> sizes = new ArrayList<>();
    TreeSet<Slot> free =
        new TreeSet<>(Comparator.comparingLong(Slot::bytes).thenComparingInt(Slot::index));
    PriorityQueue<Turn> taken =
        new PriorityQueue<>(Comparator.comparingInt(turn -> turn.gradient().lastUse()));
    for (Buffer gradient : gradients) {
      while (!taken.isEmpty() && taken.element().gradient().lastUse() < gradient.first()) {
        free.add(taken.remove().slot());
      }
      Slot slot = free.ceiling(new Slot(0, gradient.bytes()));
      if (slot == null) {
        slot = free.isEmpty() ? new Slot(sizes.size(), 0) : free.last();
      }
      if (!free.remove(slot)) {
        sizes.add(0L);
      }
      Slot grown = new Slot(slot.index(), Math.max(slot.bytes(), gradient.bytes()));
      sizes.set(grown.index(), grown.bytes());
      taken.add(new Turn(gradient, grown));
      planned.add(workload.released(gradient).inPool("gradient " + grown.index(), 0));
    }
    return workload.plan(Planner.SHARED_GRADIENTS, planned, new Plan.Shared(List.copyOf(sizes)));
  }
}
