package memprof.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Holds memprof to what real Caffe logged and allocated for nets of our own. */
class CaffeRecordedTest {
  private static final Path FOLDER = Cli.resource("caffe");

  /** The recorded CPU figures hold small shape arrays that memprof leaves out. */
  private static final double CPU_TOLERANCE = 0.02;

  @TestFactory
  Stream<DynamicTest> allocations() throws IOException {
    return allocationRows().stream()
        .map(row -> DynamicTest.dynamicTest(row[0] + " " + row[1], () -> checkAllocation(row)));
  }

  @TestFactory
  Stream<DynamicTest> rowsAndErrors() throws IOException {
    return Files.readAllLines(FOLDER.resolve("rows.jsonl")).stream()
        .map(Cli::parse)
        .map(
            recorded ->
                DynamicTest.dynamicTest(
                    recorded.get("file") + " " + recorded.get("args"), () -> checkRows(recorded)));
  }

  @Test
  void everyBvlcLayerTypeHasARecordedFigure() throws IOException {
    Set<String> seen = new HashSet<>();
    for (String file : allocationRows().stream().map(row -> row[0]).distinct().toList()) {
      Pattern.compile("type: \"(\\w+)\"")
          .matcher(Files.readString(FOLDER.resolve(file)))
          .results()
          .forEach(type -> seen.add(type.group(1)));
    }
    String bvlc =
        """
        AbsVal Accuracy ArgMax BatchNorm BatchReindex Bias BNLL Clip Concat ContrastiveLoss Convolution
        Crop Data Deconvolution Dropout DummyData Eltwise ELU Embed EuclideanLoss Exp Filter Flatten
        HDF5Data HDF5Output HingeLoss Im2col ImageData InfogainLoss InnerProduct Input Log LRN LSTM
        LSTMUnit MemoryData MultinomialLogisticLoss MVN Parameter Pooling Power PReLU Python Reduction
        ReLU Reshape RNN Scale Sigmoid SigmoidCrossEntropyLoss Silence Slice Softmax SoftmaxWithLoss
        Split SPP Swish TanH Threshold Tile WindowData""";
    assertThat(seen).contains(bvlc.split("\\s+", -1));
    assertThat(Cli.run("layers", "caffe").out().split("[\\s,]+", -1))
        .contains(bvlc.split("\\s+", -1));
  }

  private static List<String[]> allocationRows() throws IOException {
    return Files.readAllLines(FOLDER.resolve("allocations.tsv")).stream()
        .filter(line -> !line.startsWith("#"))
        .map(line -> line.split("\t", -1))
        .toList();
  }

  private static void checkAllocation(String[] row) {
    JsonNode report = Cli.json(command(row[0], Arrays.asList(row[1].split(" ", -1))));
    long recorded = Long.parseLong(row[2]);
    long slack = row[1].contains("caffe-cpu") ? (long) (recorded * CPU_TOLERANCE) : 0;
    assertThat(report.at("/peak/tensor_bytes").asLong())
        .isBetween(recorded - slack, recorded + slack);
    if (!row[3].equals("-")) {
      assertThat(report.at("/totals/naive_bytes").asLong()).isEqualTo(Long.parseLong(row[3]));
    }
  }

  private static void checkRows(JsonNode recorded) {
    List<String> options = new ArrayList<>();
    recorded.get("args").forEach(option -> options.add(option.asText()));
    Object[] command = command(recorded.get("file").asText(), options);
    JsonNode expected = recorded.get("expect");
    if (expected.has("error")) {
      String message = Cli.error(command);
      expected.get("error").forEach(word -> assertThat(message).contains(word.asText()));
      assertThat(message).containsPattern("\\.prototxt:\\d+:\\d+: ").hasLineCount(1);
      return;
    }
    JsonNode report = Cli.json(command);
    for (String total : List.of("naive_bytes", "corrected_bytes", "parameter_bytes")) {
      assertThat(report.get("totals").get(total)).as(total).isEqualTo(expected.get(total));
    }
    ObjectMapper mapper = new ObjectMapper();
    var rows = mapper.createArrayNode();
    for (JsonNode layer : report.get("layers")) {
      rows.add(
          mapper.valueToTree(
              List.of(
                  layer.get("name"),
                  layer.get("type"),
                  layer.findValues("shape"),
                  layer.get("naive_bytes"))));
    }
    assertThat(rows.toString()).isEqualTo(expected.get("layers").toString());
  }

  private static Object[] command(String file, List<String> options) {
    return Stream.concat(Stream.of(FOLDER.resolve(file).toString()), options.stream()).toArray();
  }
}
