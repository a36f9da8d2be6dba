package memprof.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Figures are from NNTrainer 0.6.0, which allocated each model. */
class NntrainerTest {
  private static final String MODEL =
      "[Model]\nloss = mse\n[Optimizer]\ntype = sgd\n[in]\ntype = input\ninput_shape = 3:8:8\n";

  @TempDir Path folder;

  @TestFactory
  Stream<DynamicTest> recordedModels() throws IOException {
    return RecordedCases.in("nntrainer/recorded.jsonl", folder);
  }

  @TestFactory
  Stream<DynamicTest> recordedMixturesOfLayers() throws IOException {
    return RecordedCases.in("nntrainer/generated.jsonl", folder);
  }

  @Test
  void theSampleTrainsAsRecorded() {
    JsonNode report = Cli.json(Cli.sample("resnet18.ini"));
    assertThat(report.get("phase").asText()).isEqualTo("train");
    assertThat(report.at("/peak/tensor_bytes").asLong()).isEqualTo(332_956_848);
  }

  @Test
  void theCallersBuffersCountInTheVerdict() {
    JsonNode overhead =
        Cli.json(model("[fc]|type = fully_connected|unit = 2"), "--batch", 10)
            .at("/peak/overhead_bytes");
    assertThat(overhead.asLong()).isEqualTo(4 * 10 * (3 * 8 * 8 + 3 * 8 * 2));
  }

  @Test
  void optionsReplaceTheFilesShapeAndOptimizer() {
    Path model = model("[conv]|type = conv2d|filters = 2|kernel_size = 3,3");
    JsonNode report = Cli.json(model, "--input", "in=1x5x5", "--optimizer", "adam");
    assertThat(report.at("/layers/1/outputs/0/shape")).hasToString("[1,2,3,3]");
    assertThat(report.at("/peak/by_kind/optimizer").asLong()).isEqualTo(2 * 4 * (18 + 2));
    long side =
        Cli.json(model, "--budget", "1MB", "--fit", "image").at("/fit/largest/value").asLong();
    assertThat(Cli.run(model, "--budget", "1MB", "--input", "in=3x" + side + "x" + side).exitCode())
        .isZero();
    assertThat(
            Cli.run(model, "--budget", "1MB", "--input", "in=3x" + (side + 1) + "x" + (side + 1))
                .exitCode())
        .isOne();
    assertThat(Cli.error(model, "--optimizer", "rmsprop")).contains("which has sgd, adam, adamw");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
      [a]|type = output                                      ; 9:1: layer 'a': type 'output' is obsolete
      [a]|type = my_layer                                    ; a custom layer's memory can't be derived
      [a]|type = conv2D|filters = 2|kernel_size = 3          ; 11:1: layer 'a': kernel_size is '3', but takes two numbers
      [a]|type = conv2d|filters = 2|kernel_size = 9,9        ; 8:1: layer 'a': a window of 9 does not fit in an input of 8
      [a]|type = fully_connected|units = 2                   ; 10:1: layer 'a': unknown key 'units'
      [a]|type = fully_connected                             ; 'unit' needs a value
      [a]|type = flatten|trainable = TRUE                    ; true or false, in lower case
      [a]|type = flatten|input_layers = inn                  ; did you mean 'in'?
      [a]|type = flatten|input_layers = in(1)                ; output 1 is read, but it has 1 output
      [a]|type = addition|input_layers = in, b|[b]|type = flatten ; form a cycle
      [a]|type = flatten|[Model]|loss = cross                ; needs the model to end in a softmax or sigmoid
      [a]|type = fully_connected|unit = 2|[b]|type = preprocess_flip ; can't pass a gradient back
      [a]|backbone = model.ini                               ; includes itself
      [a]|backbone = missing.ini                             ; is not found beside the model
      [a]|backbone = net.tflite                              ; only .ini backbones are read
      [Model]|model_tensor_type = FP16-FP16                  ; are not modelled in training
      stray words                                            ; 8:1: expected a [section]
      """)
  void refusesWithThePlaceAndTheCause(String lines, String message) {
    assertThat(Cli.error(model(lines)))
        .contains(message)
        .containsPattern("model\\.ini:\\d+:\\d+: ")
        .hasLineCount(1);
  }

  @Test
  void aBackboneAloneIsRefused() {
    assertThat(Cli.error(Cli.resource("nntrainer/backbone-body.ini")))
        .contains("there is no [Model] section");
  }

  @Test
  void aDeepModelNeedsNoDeepStack() {
    String layers =
        IntStream.range(0, 10_000)
            .mapToObj(i -> "[l" + i + "]|type = fully_connected|unit = 8")
            .collect(Collectors.joining("|"));
    assertThat(Cli.json(model(layers)).get("layers")).hasSize(10_002);
  }

  private Path model(String lines) {
    return Cli.write(folder, "model.ini", MODEL + lines.replace('|', '\n'));
  }
}
