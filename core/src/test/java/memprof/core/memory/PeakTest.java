package memprof.core.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class PeakTest {
  @Test
  void lifetimesIncludeBothEnds() {
    Peak peak =
        Peak.of(
            List.of(
                buffer(Kind.INPUTS, 10, 0, 1),
                buffer(Kind.ACTIVATIONS, 20, 1, 2),
                buffer(Kind.TEMPORARIES, 25, 3, 3)));
    assertThat(peak).isEqualTo(new Peak(30, 1, Map.of(Kind.INPUTS, 10L, Kind.ACTIVATIONS, 20L)));
  }

  @Test
  void aPoolCountsWholeWithItsGaps() {
    Peak peak =
        Peak.of(
            List.of(
                buffer(Kind.ACTIVATIONS, 10, 0, 0).inPool("p", 0),
                buffer(Kind.ACTIVATIONS, 30, 1, 1).inPool("p", 10)));
    assertThat(peak).isEqualTo(new Peak(40, 1, Map.of(Kind.ACTIVATIONS, 30L, Kind.POOL_GAPS, 10L)));
  }

  @Test
  void aSumNeverWraps() {
    Buffer huge = buffer(Kind.ACTIVATIONS, Long.MAX_VALUE, 0, 0);
    assertThatThrownBy(() -> Peak.of(List.of(huge, huge))).isInstanceOf(ArithmeticException.class);
  }

  private static Buffer buffer(Kind kind, long bytes, int first, int last) {
    return Buffer.of("b", OptionalInt.empty(), kind, Space.DEVICE, bytes, first, last);
  }
}
