package memprof.core.plan;

import java.util.List;
import memprof.core.graph.Layer;
import memprof.core.memory.Buffer;
import memprof.core.memory.Step;

/**
 * New lifetimes and places for a net's inputs, activations and gradients.
 *
 * @param buffers those buffers, as the plan holds them
 * @param peakBytes the most that they hold at once
 * @param tensorBytes the whole peak, with the weights and all else left as the runtime holds them
 */
public record Plan(
    Planner planner, List<Buffer> buffers, long peakBytes, long tensorBytes, Detail detail)
    implements Outcome {
  /** What only one planner has to say. */
  public sealed interface Detail {}

  /** Release: what is freed, in order. */
  public record Frees(List<Free> frees) implements Detail {}

  /** A buffer, and the step after which it is freed. */
  public record Free(String name, long bytes, Step after) {}

  /** Two-ended and shared gradients: the sizes of the buffers in which tensors take turns. */
  public record Shared(List<Long> sizes) implements Detail {
    public long totalBytes() {
      return sizes.stream().reduce(0L, Math::addExact);
    }
  }

  /** Arena: the most that is needed at one step, below which no layout can go. */
  public record Bound(long lowerBoundBytes) implements Detail {}

  /** Recompute: the layers after which a segment ends. All but the last segment run twice. */
  public record Checkpoints(List<Layer> after) implements Detail {}

  public Plan {
    buffers = List.copyOf(buffers);
  }
}
