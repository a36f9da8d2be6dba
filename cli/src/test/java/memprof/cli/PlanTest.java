package memprof.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanTest {
  private static final Path CHAIN = Cli.resource("plans/chain.prototxt");

  /** The chain's blobs take 40, 400, 120, 200 and 8 bytes. */
  @Test
  void aChainNeedsItsInputAndItsLargestPairOfNeighbours() {
    JsonNode plans = Cli.json(CHAIN, "--plan").get("plans");
    assertThat(plans.at("/none/peak_bytes").asLong()).isEqualTo(768);
    for (String planner : List.of("release", "two_ended", "arena")) {
      assertThat(plans.get(planner).get("peak_bytes").asLong())
          .as(planner)
          .isEqualTo(40 + 400 + 120);
    }
    assertThat(plans.at("/release/freed")).hasToString("[\"a\",\"b\",\"c\"]");
    assertThat(plans.at("/release/frees").findValuesAsText("after")).containsExactly("b", "c", "d");
    assertThat(plans.at("/arena/buffers").findValuesAsText("offset")).hasSize(5);
    assertThat(plans.at("/recompute/applies").asBoolean()).isFalse();
  }

  @Test
  void keepHoldsABlobInAnyFormat() {
    JsonNode report = Cli.json(CHAIN, "--plan", "--keep", "a", "--keep", "typo");
    assertThat(report.at("/plans/release/peak_bytes").asLong()).isEqualTo(40 + 400 + 120 + 200);
    assertThat(report.at("/plans/release/freed")).hasToString("[\"b\",\"c\"]");
    assertThat(report.get("warnings").toString()).contains("--keep names 'typo'");
    assertThat(Cli.error(CHAIN, "--keep", "a")).contains("without --plan");
  }

  @Test
  void theTextHasOneTableAndTheFrees() {
    assertThat(Cli.run(CHAIN, "--plan", "--bytes").prose())
        .contains(
            "After Frees Buffers b 400 B a c 120 B b d 200 B c",
            "Naive 1,168 B",
            "Corrected 768 B",
            "Release 560 B",
            "at the lower bound",
            "Recompute does not apply: it is for training.");
    assertThat(Cli.run(CHAIN).out()).doesNotContain("Release");
    assertThat(Cli.json(CHAIN).has("plans")).isFalse();
  }

  @Test
  void aNetThatHoldsNothingHasEmptyPlans(@TempDir Path folder) {
    Path net = Cli.write(folder, "net.prototxt", "input: 'x' input_shape { dim: 1 }");
    assertThat(Cli.json(net, "--plan").at("/plans/arena/buffers")).hasToString("[]");
  }

  @Test
  void saysWhereANetBranches() {
    assertThat(
            Cli.json(Cli.sample("resnet18.ini"), "--phase", "test", "--plan")
                .at("/plans/two_ended/reason")
                .asText())
        .startsWith("the net branches: '");
  }

  @ParameterizedTest
  @ValueSource(strings = {"resnet18.prototxt", "resnet18.onnx", "resnet18.ini"})
  void everyFormatsResNetGainsFromPlans(String sample) {
    JsonNode training =
        Cli.json(Cli.sample(sample), "--phase", "train", "--batch", 64, "--plan").get("plans");
    assertThat(training.at("/recompute/peak_bytes").asLong())
        .isPositive()
        .isLessThan(training.at("/release/peak_bytes").asLong());
    assertThat(training.at("/recompute/checkpoints")).isNotEmpty();
    JsonNode arena =
        Cli.json(Cli.sample(sample), "--phase", "test", "--batch", 64, "--plan").at("/plans/arena");
    assertThat(arena.get("peak_bytes").asLong())
        .isPositive()
        .isEqualTo(arena.get("lower_bound_bytes").asLong());
  }
}
