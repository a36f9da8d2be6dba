package memprof.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/**
 * Cases recorded from a real framework, one JSON line each: {@code file}, {@code args} and {@code
 * expect}. A case may carry its file's {@code text}, and that of an {@code init} net.
 */
final class RecordedCases {
  private static final Map<String, String> FIGURES =
      Map.of(
          "naive_bytes",
          "/totals/naive_bytes",
          "corrected_bytes",
          "/totals/corrected_bytes",
          "parameter_bytes",
          "/totals/parameter_bytes",
          "tensor_bytes",
          "/peak/tensor_bytes",
          "release_peak_bytes",
          "/plans/release/peak_bytes");

  private RecordedCases() {}

  static Stream<DynamicTest> in(String resource, Path scratch) throws IOException {
    Path cases = Cli.resource(resource);
    return Files.readAllLines(cases).stream()
        .map(Cli::parse)
        .map(
            recorded ->
                DynamicTest.dynamicTest(
                    recorded.get("file") + " " + recorded.get("args"),
                    () -> check(recorded, cases, scratch)));
  }

  private static void check(JsonNode recorded, Path cases, Path scratch) {
    String file = recorded.get("file").asText();
    List<Object> command = new ArrayList<>();
    command.add(
        recorded.has("text")
            ? Cli.write(scratch, file, recorded.get("text").asText())
            : cases.resolveSibling(file));
    recorded.get("args").forEach(option -> command.add(option.asText()));
    if (recorded.has("init")) {
      command.addAll(
          List.of("--init", Cli.write(scratch, "weights", recorded.get("init").asText())));
    }
    JsonNode report = Cli.json(command.toArray());
    recorded
        .get("expect")
        .properties()
        .forEach(
            expected -> {
              switch (expected.getKey()) {
                case "layers" -> assertThat(rows(report)).isEqualTo(expected.getValue().toString());
                case "tensors" ->
                    expected
                        .getValue()
                        .properties()
                        .forEach(
                            tensor ->
                                assertThat(tensors(report))
                                    .containsEntry(tensor.getKey(), tensor.getValue().toString()));
                case "freed" ->
                    assertThat(report.at("/plans/release/freed"))
                        .containsExactlyInAnyOrderElementsOf(expected.getValue());
                default ->
                    assertThat(report.at(FIGURES.get(expected.getKey())))
                        .as(expected.getKey())
                        .isEqualTo(expected.getValue());
              }
            });
  }

  private static String rows(JsonNode report) {
    return report
        .get("layers")
        .valueStream()
        .map(
            layer ->
                List.of(
                    layer.get("name"),
                    layer.get("type"),
                    layer.findValues("shape"),
                    layer.get("naive_bytes")))
        .toList()
        .toString()
        .replace(" ", "");
  }

  private static Map<String, String> tensors(JsonNode report) {
    Map<String, String> tensors = new HashMap<>();
    report
        .findParents("dtype")
        .forEach(
            output ->
                tensors.put(
                    output.get("name").asText(),
                    "[" + output.get("dtype") + "," + output.get("shape") + "]"));
    return tensors;
  }
}
