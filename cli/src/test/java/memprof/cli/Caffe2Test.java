package memprof.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Figures are from the Caffe2 of PyTorch 1.10, run on the CPU. */
class Caffe2Test {
  private static final String FC =
      "op { input: 'x' input: 'w' input: 'b' output: 'y' type: 'FC' }\n";
  private static final String WEIGHTS =
      "op { output: 'w' type: 'XavierFill' arg { name: 'shape' ints: [3, 8] } }\nop { output: 'b' type: 'ConstantFill' arg { name: 'shape' ints: 3 } }\n";

  @TempDir Path folder;

  @TestFactory
  Stream<DynamicTest> recordedNets() throws IOException {
    return RecordedCases.in("caffe2/recorded.jsonl", folder);
  }

  @TestFactory
  Stream<DynamicTest> recordedOperators() throws IOException {
    return RecordedCases.in("caffe2/operators.jsonl", folder);
  }

  @Test
  void theSampleTrainsAsRecorded() {
    JsonNode report =
        Cli.json(
            Cli.sample("lenet-caffe2.pbtxt"),
            "--input",
            "data=1x28x28",
            "--input",
            "label=:int32",
            "--batch",
            64,
            "--plan");
    assertThat(report.get("phase").asText()).isEqualTo("train");
    assertThat(report.at("/peak/tensor_bytes").asLong()).isEqualTo(11_813_552 + 3_448_652);
    assertThat(report.at("/plans/release/peak_bytes").asLong()).isEqualTo(9_296_004);
    assertThat(report.at("/peak/by_kind/optimizer"))
        .isEqualTo(report.at("/peak/by_kind/parameter_gradients"));
  }

  @Test
  void findsTheInitNetBesideThePredictNet() {
    Cli.write(folder, "init_net.pbtxt", WEIGHTS);
    JsonNode report = Cli.json(Cli.write(folder, "predict_net.pbtxt", FC), "--input", "x=8");
    assertThat(report.at("/totals/parameter_bytes").asLong()).isEqualTo(4 * (24 + 3));
    assertThat(report.get("notes").toString())
        .contains("init_net.pbtxt (--init)", "so it is 1 (--batch)");
  }

  @Test
  void aFreedBlobLeavesThePeakAndAShrunkOneKeepsItsCapacity() {
    String relus =
        "op { input: 'x' output: 'a' type: 'Relu' } op { input: 'a' output: 'b' type: 'Relu' } %s op { input: 'b' output: 'c' type: 'Relu' }";
    assertThat(peak(relus.replace("%s", ""))).isEqualTo(4 * 400);
    assertThat(peak(relus.replace("%s", "op { input: 'a' output: 'a' type: 'Free' }")))
        .isEqualTo(3 * 400);
    assertThat(peak(relus.replace("%s", "op { input: 'b' output: 'a' type: 'SumElements' }")))
        .isEqualTo(4 * 400);
  }

  @Test
  void anUnknownOperatorNeedsItsShapeAndThenNothingFits() {
    Path net = Cli.write(folder, "net", "op { input: 'x' output: 'y' type: 'Homemade' }");
    assertThat(Cli.error(net, "--input", "x=8"))
        .contains("net:1:1: Homemade 'y'", "--shape y=SHAPE");
    JsonNode report =
        Cli.json(net, "--input", "x=8", "--shape", "y=Nx5", "--batch", 2, "--budget", "1GB");
    assertThat(report.at("/totals/naive_bytes").asLong()).isEqualTo(64 + 40);
    assertThat(report.at("/fit/verdict").asText()).isEqualTo("unknown");
  }

  @Test
  void aReaderTakesItsShapesFromInputAndItsBatchFromTheNet() {
    Path net =
        Cli.write(
            folder,
            "net",
            "op { input: 'db' output: 'x' type: 'TensorProtosDBInput' arg { name: 'batch_size' i: 6 } }");
    assertThat(Cli.error(net)).contains("give --input x=SHAPE");
    assertThat(Cli.json(net, "--input", "x=10:uint8").at("/totals/naive_bytes").asLong())
        .isEqualTo(60);
  }

  @Test
  void anInputThatTheInitNetMakesFixesTheBatch() {
    Path net = Cli.write(folder, "net.pbtxt", FC);
    Cli.write(
        folder,
        "net.init.pbtxt",
        WEIGHTS + "op { output: 'x' type: 'GaussianFill' arg { name: 'shape' ints: [5, 8] } }");
    assertThat(Cli.json(net, "--budget", "1GB").at("/fit/max_batch").asLong()).isEqualTo(5);
    assertThat(Cli.error(net, "--batch", 2)).contains("--batch does not apply");
    Cli.write(
        folder,
        "net.init.pbtxt",
        WEIGHTS + "op { output: 'x' type: 'ConstantFill' arg { name: 'shape' ints: 1 } }");
    assertThat(Cli.error(net)).contains("give --input x=SHAPE");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      --input x=9                | net.pbtxt:1:1: FC 'y': the weight must be as wide as a row of the input, but it reads 1x9, 3x8, 3
      --input X=8                | did you mean 'x'?
      --input w=8                | nothing makes 'x'
      --input x=8 --phase train  | this one has none
      --input x=8 --optimizer sgd| --optimizer does not apply
      --input x=8 --init missing | missing: no such file
      --input x=8 --shape z=3    | --shape names 'z'
      """)
  void refusesWithTheCause(String options, String message) {
    Cli.write(folder, "net.init.pbtxt", WEIGHTS);
    assertThat(
            Cli.error(
                Stream.concat(
                        Stream.of(Cli.write(folder, "net.pbtxt", FC).toString()),
                        Stream.of(options.split(" ", -1)))
                    .toArray()))
        .contains(message);
  }

  @Test
  void aDamagedBinaryNetNeverCrashes() throws IOException {
    byte[] whole = Files.readAllBytes(Cli.resource("caffe2/lenet-train.pb"));
    Random random = new Random(2);
    for (int i = 0; i < 60; i++) {
      byte[] damaged =
          Arrays.copyOf(whole, i % 10 == 0 ? random.nextInt(whole.length) : whole.length);
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(256);
      Cli run =
          Cli.run(
              Files.write(folder.resolve("net.pb"), damaged),
              "--init",
              Cli.resource("caffe2/lenet-train.init.pb"),
              "--input",
              "data=1x28x28",
              "--input",
              "label=:int32");
      assertThat(run.exitCode()).as(run.err()).isIn(0, 2);
    }
  }

  private long peak(String net) {
    return Cli.json(Cli.write(folder, "net", net), "--input", "x=100")
        .at("/peak/tensor_bytes")
        .asLong();
  }
}
