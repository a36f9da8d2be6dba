package memprof.core.memory;

import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The most that a list of buffers holds at once.
 *
 * @param step the step at which that happens
 * @param byKind what is held then; sums to {@code bytes}
 */
public record Peak(long bytes, int step, Map<Kind, Long> byKind) {
  public Peak {
    Map<Kind, Long> ordered = new EnumMap<>(Kind.class);
    ordered.putAll(byKind);
    byKind = Collections.unmodifiableMap(ordered);
  }

  public static Peak of(Footprint footprint) {
    return of(footprint.buffersIn(footprint.space()));
  }

  public static Peak of(List<Buffer> buffers) {
    int steps = 1;
    for (Buffer buffer : buffers) {
      steps = Math.max(steps, buffer.last() + 1);
    }
    long[] loose = liveBytes(buffers, steps, false);
    long[] pooled = liveBytes(buffers, steps, true);
    int top = 0;
    for (int step = 1; step < steps; step++) {
      // A pool's size is constant, so its use only breaks ties.
      if (loose[step] > loose[top] || (loose[step] == loose[top] && pooled[step] > pooled[top])) {
        top = step;
      }
    }
    Map<Kind, Long> byKind = new EnumMap<>(Kind.class);
    for (Buffer buffer : buffers) {
      if (buffer.isLiveAt(top) && buffer.bytes() > 0) {
        byKind.merge(buffer.kind(), buffer.bytes(), Math::addExact);
      }
    }
    long pools = poolBytes(buffers);
    if (pools > pooled[top]) {
      byKind.put(Kind.POOL_GAPS, pools - pooled[top]);
    }
    return new Peak(Math.addExact(loose[top], pools), top, byKind);
  }

  /** The most that any one step gains between two runs, outside pools; 0 if their steps differ. */
  public static long steepestRise(Footprint from, Footprint to) {
    int steps = from.steps().size();
    if (steps != to.steps().size()) {
      return 0;
    }
    long[] before = liveBytes(from.buffersIn(from.space()), steps, false);
    long[] after = liveBytes(to.buffersIn(to.space()), steps, false);
    long steepest = 0;
    for (int step = 0; step < steps; step++) {
      steepest = Math.max(steepest, after[step] - before[step]);
    }
    return steepest;
  }

  private static long[] liveBytes(List<Buffer> buffers, int steps, boolean pooled) {
    long[] live = new long[steps + 1];
    for (Buffer buffer : buffers) {
      if (buffer.slot().isPresent() == pooled) {
        live[buffer.first()] = Math.addExact(live[buffer.first()], buffer.bytes());
        live[buffer.last() + 1] = Math.subtractExact(live[buffer.last() + 1], buffer.bytes());
      }
    }
    for (int step = 1; step < steps; step++) {
      live[step] = Math.addExact(live[step], live[step - 1]);
    }
    return live;
  }

  private static long poolBytes(List<Buffer> buffers) {
    Map<String, Long> ends = new HashMap<>();
    for (Buffer buffer : buffers) {
      if (buffer.slot().isPresent()) {
        Buffer.Slot slot = buffer.slot().get();
        ends.merge(slot.pool(), Math.addExact(slot.offset(), buffer.bytes()), Math::max);
      }
    }
    return ends.values().stream().reduce(0L, Math::addExact);
  }
}
