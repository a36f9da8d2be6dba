package memprof.core.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.IntStream;
import memprof.core.memory.Timeline.Moment;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class TimelineTest {
  private static final List<Kind> KINDS = List.of(Kind.INPUTS, Kind.ACTIVATIONS, Kind.PARAMETERS);

  @Test
  void followsEachKindAndLeavesOutOtherSpaces() {
    Footprint footprint =
        footprint(
            3,
            List.of(
                buffer(Kind.PARAMETERS, 10, 0, 2),
                buffer(Kind.ACTIVATIONS, 5, 1, 1),
                Buffer.of("host", OptionalInt.empty(), Kind.PREFETCH, Space.PINNED, 99, 0, 2)));

    assertThat(Timeline.of(footprint, 10).moments())
        .extracting(Moment::byKind)
        .containsExactly(
            Map.of(Kind.PARAMETERS, 10L),
            Map.of(Kind.PARAMETERS, 10L, Kind.ACTIVATIONS, 5L),
            Map.of(Kind.PARAMETERS, 10L));
  }

  @Test
  void holdsAPoolThroughout() {
    Footprint footprint =
        footprint(2, List.of(buffer(Kind.ACTIVATIONS, 5, 1, 1).inPool("arena", 3)));

    assertThat(Timeline.of(footprint, 10).moments())
        .extracting(Moment::byKind)
        .containsExactly(
            Map.of(Kind.POOL_GAPS, 8L), Map.of(Kind.ACTIVATIONS, 5L, Kind.POOL_GAPS, 3L));
  }

  @Property(seed = "8", tries = 200)
  void thinningKeepsThePeakAndTheFullestStepOfEachStretch(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 200) int steps,
      @ForAll @IntRange(min = 1, max = 50) int most) {
    Footprint footprint = footprint(steps, randomBuffers(new Random(seed), steps));
    Peak peak = Peak.of(footprint);

    List<Moment> moments = Timeline.of(footprint, most).moments();

    assertThat(moments).hasSize(Math.min(steps, most));
    assertThat(moments.stream().flatMapToInt(m -> IntStream.rangeClosed(m.first(), m.last())))
        .isEqualTo(IntStream.range(0, steps).boxed().toList());
    assertThat(moments)
        .filteredOn(moment -> moment.step() == peak.step())
        .extracting(Moment::byKind)
        .containsExactly(peak.byKind());
    for (Moment moment : moments) {
      assertThat(moment.bytes())
          .isEqualTo(moment.byKind().values().stream().mapToLong(Long::longValue).sum())
          .isEqualTo(
              IntStream.rangeClosed(moment.first(), moment.last())
                  .mapToLong(step -> held(footprint, step))
                  .max()
                  .orElseThrow());
    }
  }

  /** The pooled buffers lie end to end, so that the pool's size is their sum. */
  private static List<Buffer> randomBuffers(Random random, int steps) {
    List<Buffer> buffers = new ArrayList<>();
    long poolEnd = 0;
    for (int i = random.nextInt(40); i > 0; i--) {
      int first = random.nextInt(steps);
      int last = Math.min(steps - 1, first + random.nextInt(9));
      Buffer buffer =
          buffer(KINDS.get(random.nextInt(KINDS.size())), random.nextInt(20), first, last);
      boolean pooled = random.nextInt(4) == 0;
      buffers.add(pooled ? buffer.inPool("arena", poolEnd) : buffer);
      poolEnd += pooled ? buffer.bytes() : 0;
    }
    return buffers;
  }

  private static long held(Footprint footprint, int step) {
    return footprint.buffers().stream()
        .filter(buffer -> buffer.slot().isPresent() || buffer.isLiveAt(step))
        .mapToLong(Buffer::bytes)
        .sum();
  }

  private static Buffer buffer(Kind kind, long bytes, int first, int last) {
    return Buffer.of("b", OptionalInt.empty(), kind, Space.DEVICE, bytes, first, last);
  }

  private static Footprint footprint(int steps, List<Buffer> buffers) {
    Step step = new Step(Step.Stage.FORWARD, "layer");
    return new Footprint("test", "Test", Space.DEVICE, Collections.nCopies(steps, step), buffers);
  }
}
