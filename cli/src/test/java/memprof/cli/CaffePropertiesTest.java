package memprof.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** What must hold for any Caffe net, tried on generated ones. */
class CaffePropertiesTest {
  /** Each reads {@code IN} and writes {@code OUT}, or overwrites {@code IN}. */
  private static final List<String> BLOCKS =
      List.of(
          "layer { name: 'OUT' type: 'Convolution' bottom: 'IN' top: 'OUT' convolution_param { num_output: 24 kernel_size: 3 pad: 1 } }",
          "layer { name: 'OUT' type: 'Convolution' bottom: 'IN' top: 'OUT' param { lr_mult: 0 } convolution_param { num_output: 8 kernel_size: 1 group: 2 } }",
          "layer { name: 'OUT' type: 'Pooling' bottom: 'IN' top: 'OUT' pooling_param { kernel_size: 3 stride: 2 pad: 1 } }",
          "layer { name: 'OUT' type: 'LRN' bottom: 'IN' top: 'OUT' }",
          "layer { name: 'OUT' type: 'Reshape' bottom: 'IN' top: 'OUT' reshape_param { shape { dim: [0, 0, -1, 1] } } }",
          "layer { name: 'OUT' type: 'Concat' bottom: 'IN' bottom: 'IN' top: 'OUT' }",
          "layer { name: 'OUTa' type: 'TanH' bottom: 'IN' top: 'OUTa' } layer { name: 'OUT' type: 'Eltwise' bottom: ['IN', 'OUTa'] top: 'OUT' }",
          "layer { name: 'OUT' type: 'ReLU' bottom: 'IN' top: 'IN' }",
          "layer { name: 'OUT' type: 'Dropout' bottom: 'IN' top: 'IN' }",
          "layer { name: 'OUT' type: 'BatchNorm' bottom: 'IN' top: 'IN' }",
          "layer { name: 'OUT' type: 'Scale' bottom: 'IN' top: 'IN' scale_param { bias_term: true } }");

  private static Path file;

  record Case(String net, String runtime, String phase) {
    JsonNode profile(Object... options) throws IOException {
      Files.writeString(file, net);
      return Cli.json(
          Stream.concat(
                  Stream.of(file, "--runtime", runtime, "--phase", phase), Arrays.stream(options))
              .toArray());
    }
  }

  @BeforeContainer
  static void createFile() throws IOException {
    file = Files.createTempFile("generated", ".prototxt");
  }

  @AfterContainer
  static void deleteFile() throws IOException {
    Files.delete(file);
  }

  @Provide
  Arbitrary<Case> cases() {
    return Combinators.combine(
            Arbitraries.of(BLOCKS).list().ofMinSize(1).ofMaxSize(10),
            Arbitraries.integers().between(1, 64),
            Arbitraries.integers().between(4, 96),
            Arbitraries.of("caffe-cudnn", "caffe-cuda", "caffe-cpu"),
            Arbitraries.of("train", "test"))
        .as(
            (blocks, batch, side, runtime, phase) ->
                new Case(net(blocks, batch, side), runtime, phase));
  }

  @Property(seed = "11", tries = 100)
  void partsSumToTheirTotals(@ForAll("cases") Case net) throws IOException {
    JsonNode report = net.profile();
    for (String column : List.of("naive_bytes", "corrected_bytes", "parameter_bytes")) {
      assertThat(sum(report.get("layers").findValues(column)))
          .isEqualTo(report.get("totals").get(column).asLong());
    }
    JsonNode peak = report.get("peak");
    assertThat(sum(peak.get("by_kind"))).isEqualTo(peak.get("tensor_bytes").asLong());
    assertThat(sum(peak.get("overhead").findValues("bytes")))
        .isEqualTo(peak.get("overhead_bytes").asLong());
    assertThat(sum(List.of(peak.get("tensor_bytes"), peak.get("overhead_bytes"))))
        .isEqualTo(peak.get("total_bytes").asLong());
  }

  @Property(seed = "12", tries = 100)
  void correctedNeverExceedsNaive(@ForAll("cases") Case net) throws IOException {
    for (JsonNode layer : net.profile().get("layers")) {
      assertThat(layer.get("corrected_bytes").asLong())
          .isBetween(0L, layer.get("naive_bytes").asLong());
    }
  }

  @Property(seed = "13", tries = 100)
  void theLargestBatchFitsAndTheNextDoesNot(
      @ForAll("cases") Case net, @ForAll("limits") String limit) throws IOException {
    JsonNode report = net.profile(limit);
    long largest = report.at("/fit/max_batch").asLong();
    assertThat(report.at("/fit/fits").asBoolean())
        .isEqualTo(largest >= report.get("batch").asLong());
    if (largest > 0) {
      assertThat(net.profile(limit, "--batch", largest).at("/fit/fits").asBoolean()).isTrue();
    }
    assertThat(net.profile(limit, "--batch", largest + 1).at("/fit/fits").asBoolean()).isFalse();
  }

  @Provide
  Arbitrary<String> limits() {
    return Arbitraries.of("--gpu=2GB", "--gpu=GTX 980", "--budget=1MiB", "--budget=300MiB");
  }

  private static long sum(Iterable<JsonNode> numbers) {
    long sum = 0;
    for (JsonNode number : numbers) {
      sum += number.asLong();
    }
    return sum;
  }

  private static String net(List<String> blocks, int batch, int side) {
    StringBuilder net = new StringBuilder();
    net.append(
        String.format(
            Locale.ROOT,
            "layer { name: 'in' type: 'Input' top: ['data', 'label'] input_param { shape { dim: [%d, 4, %d, %d] } shape { dim: %d } } }\n",
            batch,
            side,
            side,
            batch));
    String current = "data";
    for (int i = 0; i < blocks.size(); i++) {
      net.append(blocks.get(i).replace("IN", current).replace("OUT", "n" + i)).append('\n');
      current = blocks.get(i).contains("top: 'OUT'") ? "n" + i : current;
    }
    return net
        + "layer { name: 'fc' type: 'InnerProduct' bottom: '"
        + current
        + "' top: 'fc' inner_product_param { num_output: 10 } }\n"
        + "layer { name: 'loss' type: 'SoftmaxWithLoss' bottom: ['fc', 'label'] top: 'loss' }\n";
  }
}
