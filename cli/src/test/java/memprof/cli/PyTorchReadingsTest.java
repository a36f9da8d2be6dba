package memprof.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/**
 * Holds the pytorch runtime to figures recorded from PyTorch. Each table's head gives its method.
 */
class PyTorchReadingsTest {
  @ParameterizedTest(name = "{0} {1}")
  @CsvFileSource(resources = "/pytorch/tensors.tsv", delimiter = '\t')
  void tensorsAreWhatPyTorchHolds(String file, String options, long recorded, double percent) {
    assertThat(peak(file, options).get("tensor_bytes").asLong())
        .isCloseTo(recorded, withinPercentage(percent));
  }

  @ParameterizedTest(name = "{0} {1}")
  @CsvFileSource(resources = "/pytorch/limits.tsv", delimiter = '\t')
  void theEstimateCoversWhatAGpuNeeded(String file, String options, long needed) {
    JsonNode peak = peak(file, options + " --gpu H100");
    long pool = peak.get("total_bytes").asLong();
    for (JsonNode item : peak.get("overhead")) {
      if (List.of("Driver reserve", "CUDA context").contains(item.get("name").asText())) {
        pool -= item.get("bytes").asLong();
      }
    }
    assertThat(pool).isBetween(needed, needed * 7 / 4);
  }

  private static JsonNode peak(String file, String options) {
    List<Object> args = new ArrayList<>();
    args.add(
        file.startsWith("samples/") ? Cli.ROOT.resolve(file) : Cli.resource("pytorch/" + file));
    args.addAll(List.of(("--runtime pytorch " + options).split(" ", -1)));
    return Cli.json(args.toArray()).get("peak");
  }
}
