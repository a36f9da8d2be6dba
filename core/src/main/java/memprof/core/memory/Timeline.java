package memprof.core.memory;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * What a runtime holds over one run, by kind.
 *
 * <p>A long run is cut into stretches of steps, and each is shown by its fullest step. So the
 * timeline never understates, and the peak is always one of its moments.
 *
 * @param moments in order, covering every step once
 */
public record Timeline(List<Moment> moments) {
  /**
   * The steps from {@code first} to {@code last}, inclusive.
   *
   * @param step the fullest of them
   * @param byKind what is held at that step; sums to {@code bytes}
   */
  public record Moment(int first, int last, int step, long bytes, Map<Kind, Long> byKind) {}

  public Timeline {
    moments = List.copyOf(moments);
  }

  /** The memory where the runtime computes, in at most {@code most} moments. */
  public static Timeline of(Footprint footprint, int most) {
    int steps = footprint.steps().size();
    Map<Kind, long[]> held = held(footprint.buffersIn(footprint.space()), steps);
    long[] totals = new long[steps];
    for (long[] ofKind : held.values()) {
      for (int step = 0; step < steps; step++) {
        totals[step] = Math.addExact(totals[step], ofKind[step]);
      }
    }
    int peak = Peak.of(footprint).step();
    int count = Math.min(steps, most);
    List<Moment> moments = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      int first = (int) (i * steps / count);
      int last = (int) ((i + 1) * steps / count) - 1;
      int step = first <= peak && peak <= last ? peak : fullest(totals, first, last);
      moments.add(new Moment(first, last, step, totals[step], at(held, step)));
    }
    return new Timeline(moments);
  }

  /** Each kind's bytes at each step. */
  private static Map<Kind, long[]> held(List<Buffer> buffers, int steps) {
    Map<Kind, long[]> held = new EnumMap<>(Kind.class);
    List<Buffer> pooled = buffers.stream().filter(buffer -> buffer.slot().isPresent()).toList();
    // A pool is held throughout: its gaps are whatever its live buffers leave.
    long[] gaps = new long[steps + 1];
    gaps[0] = Peak.of(pooled).bytes();
    pooled.forEach(buffer -> change(gaps, buffer, -buffer.bytes()));
    held.put(Kind.POOL_GAPS, gaps);
    for (Buffer buffer : buffers) {
      long[] changes = held.computeIfAbsent(buffer.kind(), kind -> new long[steps + 1]);
      change(changes, buffer, buffer.bytes());
    }
    for (long[] changes : held.values()) {
      for (int step = 1; step < steps; step++) {
        changes[step] = Math.addExact(changes[step], changes[step - 1]);
      }
    }
    return held;
  }

  private static void change(long[] changes, Buffer buffer, long bytes) {
    changes[buffer.first()] = Math.addExact(changes[buffer.first()], bytes);
    changes[buffer.last() + 1] = Math.subtractExact(changes[buffer.last() + 1], bytes);
  }

  private static int fullest(long[] totals, int first, int last) {
    int fullest = first;
    for (int step = first + 1; step <= last; step++) {
      fullest = totals[step] > totals[fullest] ? step : fullest;
    }
    return fullest;
  }

  private static Map<Kind, Long> at(Map<Kind, long[]> held, int step) {
    Map<Kind, Long> byKind = new EnumMap<>(Kind.class);
    held.forEach(
        (kind, bytes) -> {
          if (bytes[step] > 0) {
            byKind.put(kind, bytes[step]);
          }
        });
    return Collections.unmodifiableMap(byKind);
  }
}
