package memprof.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import memprof.core.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The options of PyTorch training, and what the report says it assumed. */
class PyTorchOptionsTest {
  private static final Path WRN = Cli.sample("wrn28_10-train.onnx");
  private static final Path FOLDED = Cli.sample("resnet18.onnx");
  private static final Path CONVNET = Cli.sample("convnet.json");

  @Test
  void wideResNetFitsTwelveGigabytes() {
    Cli run = Cli.run(train(WRN, "--batch", 128, "--optimizer", "nesterov", "--gpu", "12GB"));

    assertThat(run.exitCode()).isZero();
    assertThat(run.prose())
        .contains("cross-entropy on 'output' (--loss)", "one GPU, without sharding")
        .contains("max_memory_allocated()", "nvidia-smi", "CUDA context", "Caching allocator")
        .doesNotContain("eval mode");
  }

  @Test
  void aPeakInTheOptimizerStepDoesNotHideWhatSamplesCost() {
    long atScale =
        Cli.json(train(FOLDED, "--optimizer", "adam", "--batch", 512))
            .at("/peak/bytes_per_sample")
            .asLong();

    assertThat(Cli.run(train(FOLDED, "--optimizer", "adam")).out())
        .contains("KiB a sample, but " + Bytes.format(atScale) + " at large batches");
    assertThat(Cli.run(train(FOLDED, "--optimizer", "adam", "--batch", 512)).out())
        .doesNotContain("at large batches");
  }

  @Test
  void orthogonalConvolutionsAreWhyItDoesNot() {
    Object[] args = train(WRN, "--batch", 128, "--gpu", "12GB", "--orthogonal", "*conv*");
    Cli run = Cli.run(args);
    JsonNode peak = Cli.json(args).get("peak");

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.prose()).contains("conv2.weight' asks for 2.47 GiB in one piece");
    assertThat(peak.at("/by_kind/parametrization").asLong())
        .isGreaterThan(peak.get("tensor_bytes").asLong() * 3 / 4);
  }

  @Test
  void weightNormIsAKindOfItsOwn() {
    JsonNode kinds =
        Cli.json(train(Cli.resource("pytorch/wrn28_10_weightnorm-train.onnx"), "--batch", 128))
            .at("/peak/by_kind");

    assertThat(kinds.get("derived_weights").asLong())
        .isCloseTo(kinds.get("parameters").asLong(), withinPercentage(1));
  }

  @Test
  void aFoldedBatchNormIsReportedWithTheWayToAvoidIt() {
    assertThat(Cli.run(train(FOLDED)).prose())
        .contains("folded BatchNorm into 20 layers", "TrainingMode.TRAINING");
  }

  @Test
  void aTransformerWithoutDropoutGetsAWarning() {
    assertThat(Cli.run(train(Cli.sample("llama_small.onnx"), "--dim", "sequence=8")).prose())
        .contains("Warning: The file has no dropout", "scaled_dot_product_attention");
  }

  @Test
  void aHalfPrecisionLanguageModelLeavesRoomForAFloat32Loss() {
    Path llama = Cli.sample("llama_small.onnx");

    assertThat(Cli.run(train(llama, "--dim", "sequence=1024", "--weights", "bf16")).prose())
        .contains("logits.float()", "no float32 copy of the weights");
    assertThat(Cli.run(train(llama, "--dim", "sequence=1024")).prose())
        .doesNotContain("logits.float()");
  }

  @Test
  void inferenceLeavesRoomForAVariableThatCannotBeSeen() {
    assertThat(Cli.run(CONVNET, "--runtime", "pytorch").prose()).contains("a Python variable");
    assertThat(Cli.run(train(CONVNET)).prose()).doesNotContain("a Python variable");
  }

  @Test
  void aSqueezeThatWasExportedAsAnIfIsAView() {
    assertThat(Cli.run(train(Cli.resource("pytorch/lrn-train.onnx"))).prose())
        .contains("Training with SGD")
        .doesNotContain("no PyTorch rule");
  }

  @Test
  void freezingFindsWeightsThatTheExportRenamed() {
    JsonNode kinds =
        Cli.json(train(FOLDED, "--freeze", "conv1.*", "--freeze", "layer*")).at("/peak/by_kind");

    assertThat(kinds.get("optimizer").asLong()).isEqualTo(4 * 512 * 1000 + 4096);
  }

  @Test
  void theMeanNeedsNoLabels() {
    long with = Cli.json(train(CONVNET, "--batch", 64)).at("/peak/by_kind/inputs").asLong();
    JsonNode mean = Cli.json(train(CONVNET, "--batch", 64, "--loss", "mean"));

    assertThat(with - mean.at("/peak/by_kind/inputs").asLong()).isEqualTo(64 * Long.BYTES);
    assertThat(mean.get("notes").toString()).contains("the mean of 'scores'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          --phase train --freeze w9            | --freeze 'w9' matches no weight
          --phase train --freeze w? --freeze x | the names are 'w1', 'w2', 'fc'
          --phase train --freeze *             | leaves nothing to train
          --phase train --orthogonal conv      | --orthogonal 'conv' matches no weight
          --runtime pytorch --optimizer adam   | --optimizer does not apply to inference
          --runtime pytorch --loss mean        | --loss does not apply to inference
          --runtime pytorch --freeze w1        | --freeze does not apply to inference
          """)
  void anOptionWithoutEffectIsRefused(String options, String message) {
    Object[] args = Stream.concat(Stream.of(CONVNET), Stream.of(options.split(" ", -1))).toArray();

    assertThat(Cli.error(args)).contains(message);
  }

  static Object[] train(Path file, Object... options) {
    return Stream.concat(Stream.of(file, "--phase", "train"), Arrays.stream(options)).toArray();
  }
}
