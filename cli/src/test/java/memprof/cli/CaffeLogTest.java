package memprof.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CaffeLogTest {
  private static final String LOG = read("train.log");
  private static final String PREFIX = "I0101 10:00:00.000000  1234 ";
  private static final String OUT_OF_MEMORY =
      "F0101 10:00:00.000000  1234 syncedmem.cpp:71] Check failed: error == cudaSuccess (2 vs. 0)  out of memory\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--phase=train",
        "--phase=test",
        "--batch=33",
        "--test-batch=9",
        "--fit=image",
        "--runtime=caffe-cpu"
      })
  void aWholeLogGivesWhatItsSolverDoes(String option) {
    JsonNode logged = profile(LOG, option);
    JsonNode solver =
        Cli.json(
            Cli.resource("caffe/run/solver.prototxt"), "--input=data=3x12x20", "--gpu=4GB", option);

    for (String part : List.of("complete", "layers", "totals", "peak", "fit")) {
      assertThat(logged.get(part)).as(part).isNotNull().isEqualTo(solver.get(part));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"--batch=4", "--batch=50"})
  void theRowsLeadFromTheLoggedFigureToThePeak(String option) {
    JsonNode report = profile(LOG, option);
    long sum = report.at("/log/logged_bytes").asLong();
    assertThat(sum).isEqualTo(83572);
    for (JsonNode step : report.at("/log/to_peak")) {
      sum += step.get("bytes").asLong();
    }

    assertThat(sum).isEqualTo(report.at("/peak/total_bytes").asLong());
  }

  @Test
  void theTextReportShowsTheLoggedFigureAndTheCorrectedOne() {
    assertThat(Cli.run(Cli.write(folder, "train.log", LOG), "--bytes").prose())
        .contains("From the log to the peak Logged \"Memory required for data\" 83,572")
        .containsPattern("- Counted twice 36,480( B)? Corrected 47,092")
        .contains("+ Activation gradients 58,596");
  }

  @ParameterizedTest
  @ValueSource(strings = {"markdown", "html"})
  void everyReportLeadsFromTheLogToThePeak(String format) {
    assertThat(Cli.run(Cli.write(folder, "train.log", LOG), "--bytes", "--format", format).out())
        .containsSubsequence("From the log to the peak", "83,572", "Counted twice", "36,480");
  }

  @Test
  void loggedShapesOverrideTheRules() {
    String floored =
        LOG.replace("4 4 3 5 (240)", "4 4 2 4 (128)").replace("4 60 (240)", "4 32 (128)");

    JsonNode report =
        profile(
            floored.replace("2 4 3 5 (120)", "2 4 2 4 (64)").replace("2 60 (120)", "2 32 (64)"),
            "--batch=8");

    assertThat(CaffeForksTest.shape(report, "pool")).isEqualTo("8x4x2x4");
    assertThat(report.get("warnings").toString()).contains("logged shapes of 'pool'");
    assertThat(Cli.error(folder.resolve("train.log"), "--input=data=3x9x9"))
        .contains("--input does not apply");
  }

  @Test
  void aCutOffEchoIsALowerBoundUntilTheNetIsBesideIt() {
    String cut = LOG.replaceAll("(?s)  name: \"side\".*?\n(?=I\\d{4} )", "  name: \"si\n");

    JsonNode alone = profile(cut);
    Cli.write(folder, "net.prototxt", read("net.prototxt"));
    JsonNode beside = profile(cut);

    assertThat(alone.at("/totals/naive_bytes").asLong()).isEqualTo(83572);
    assertThat(alone.at("/totals/corrected_bytes").asLong()).isEqualTo(47092);
    assertThat(verdict(alone)).isEqualTo("unknown");
    assertThat(alone.get("warnings").toString())
        .contains("cut off", "Put net.prototxt beside the log");
    assertThat(tensors(alone)).isLessThan(tensors(beside));
    assertThat(beside.get("peak")).isEqualTo(profile(LOG).get("peak"));
    assertThat(verdict(beside)).isEqualTo("fits");
  }

  @Test
  void aLogThatDiesInSetUpIsFinishedByTheRules() {
    String died = LOG.substring(0, lineStart(LOG.indexOf("Setting up side"))) + OUT_OF_MEMORY;

    JsonNode report = profile(died);

    assertThat(report.get("layers")).isEqualTo(profile(LOG).get("layers"));
    assertThat(report.get("warnings").toString())
        .contains("ends in 'out of memory'", "before a test net is set up");
    assertThat(verdict(report)).isEqualTo("unknown");
  }

  @Test
  void aLogOfAGigabyteIsReadAtItsEnds() throws IOException {
    Path file = Cli.write(folder, "train.log", LOG);
    try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.seek(1L << 30);
      sparse.write(OUT_OF_MEMORY.getBytes(StandardCharsets.UTF_8));
    }

    JsonNode report = Cli.json(file);

    assertThat(report.get("complete").asBoolean()).isTrue();
    assertThat(report.get("warnings").toString()).contains("ends in 'out of memory'");
  }

  /** Any run of lines that lacks part of the set-up. */
  @Property(seed = "61", tries = 100)
  void anExcerptNeverFitsAndNeverExceedsTheWhole(
      @ForAll @IntRange(max = 445) int first, @ForAll @IntRange(min = 1, max = 445) int length)
      throws IOException {
    List<String> lines = LOG.lines().toList();
    String excerpt = String.join("\n", lines.subList(first, Math.min(445, first + length)));
    Path file = Files.writeString(Files.createTempFile("excerpt", ".txt"), excerpt);
    Cli run = Cli.run(file, "--gpu=80GB", "--format=json");
    Files.delete(file);

    if (run.exitCode() == 2) {
      assertThat(excerpt).as(run.err()).doesNotContainPattern("Top shape.*\n.*Memory required");
    } else {
      assertThat(verdict(Cli.parse(run.out()))).isEqualTo("unknown");
      assertThat(tensors(Cli.parse(run.out()))).isLessThanOrEqualTo(187_776);
    }
  }

  @Test
  void shapesAfterDotsAreNotTheLastLayers() {
    int from = lineStart(LOG.indexOf("conv -> conv"));
    int to = lineStart(LOG.indexOf("Top shape: 4 60"));

    JsonNode report = profile(LOG.substring(0, from) + "[...]\n" + LOG.substring(to));

    assertThat(report.get("layers")).isEqualTo(profile(LOG).get("layers"));
    assertThat(verdict(report)).isEqualTo("unknown");
  }

  @Test
  void anExcerptThatRunsOnIntoTheTestNetCountsTheFirstNet() {
    String training =
        LOG.substring(lineStart(LOG.indexOf("Creating Layer conv")), LOG.indexOf("Network init"));
    String test = LOG.substring(lineStart(LOG.lastIndexOf("Creating Layer conv\n")));

    JsonNode report = profile(training + "\n...\n" + test);

    assertThat(CaffeForksTest.shape(report, "sum")).isEqualTo("4x4x10x18");
    assertThat(verdict(report)).isEqualTo("unknown");
  }

  @Test
  void aLogSurvivesWhatForumsDoToIt() {
    List<UnaryOperator<String>> changes =
        List.of(
            log -> log.replace("\n", "\r\n"),
            log -> log.replace("\n", " "),
            log -> log.replaceAll("(?m)^", "> "),
            log -> log.replace(">", "&gt;").replace("<", "&lt;").replace("\"", "&quot;"),
            log -> log.replaceAll("(?m)^I\\d{4} .*?] ", ""),
            log -> "$ caffe train\nWARNING: no config\n" + log);
    JsonNode clean = profile(LOG);

    for (UnaryOperator<String> change : changes) {
      JsonNode report = profile(change.apply(LOG));
      assertThat(report.get("peak"))
          .as("change %d", changes.indexOf(change))
          .isEqualTo(clean.get("peak"));
      assertThat(verdict(report)).isEqualTo("fits");
    }
  }

  @Test
  void aRecurrentLayersOwnNetIsNotTheOuterOne() {
    JsonNode report = profile(read("recurrent.log"));

    assertThat(report.get("layers").findValuesAsText("type"))
        .containsExactly("Input", "RNN", "ReLU");
    assertThat(report.at("/log/logged_bytes").asLong()).isEqualTo(96);
    assertThat(report.at("/totals/naive_bytes").asLong()).isEqualTo(96);
  }

  @Test
  void nvcaffeNamesItsTypesAndPrecision() {
    JsonNode report =
        profile(
            messages(
                """
                layer_factory.hpp:136] Creating layer 'fc' of type 'InnerProduct'
                layer_factory.hpp:148] Layer's types are Ftype:FLOAT16 Btype:FLOAT16 Fmath:FLOAT Bmath:FLOAT
                net.cpp:177] Created Layer fc (7)
                net.cpp:560] fc <- pool
                net.cpp:528] fc -> fc
                net.cpp:238] Setting up fc
                net.cpp:245] TRAIN Top shape for layer 7 'fc' 16 10 (160)
                """));

    assertThat(report.get("phase").asText()).isEqualTo("train");
    assertThat(report.at("/layers/0/type").asText()).isEqualTo("InnerProduct");
    assertThat(report.at("/totals/naive_bytes").asLong()).isEqualTo(320);
  }

  @Test
  void aFasterRcnnLogKeepsItsFigureAndPeaksWithTheRealRegions() {
    JsonNode report =
        profile(
            messages(
                """
                net.cpp:49] Initializing net from parameters:
                input: "data" state { phase: TEST } input_shape { dim: [1, 4, 600, 600] }
                layer { name: "rois" type: "Python" bottom: ["data", "data", "data"] top: "rois"
                  python_param { layer: "ProposalLayer" } }
                layer { name: "pool" type: "ROIPooling" bottom: ["data", "rois"] top: "pool"
                  roi_pooling_param { pooled_h: 7 pooled_w: 7 } }
                net.cpp:413] Input 0 -> data
                net.cpp:150] Setting up data_input_0_split
                net.cpp:157] Top shape: 1 4 600 600 (1440000)
                net.cpp:157] Top shape: 1 4 600 600 (1440000)
                net.cpp:157] Top shape: 1 4 600 600 (1440000)
                net.cpp:157] Top shape: 1 4 600 600 (1440000)
                net.cpp:150] Setting up rois
                net.cpp:157] Top shape: 1 5 (5)
                net.cpp:150] Setting up pool
                net.cpp:157] Top shape: 1 4 7 7 (196)
                net.cpp:283] Network initialization done.
                """));

    assertThat(CaffeForksTest.shape(report, "pool")).isEqualTo("1x4x7x7");
    assertThat(report.at("/layers/0/naive_bytes").asLong()).isZero();
    assertThat(tensors(report)).isEqualTo(4 * (4 * 600 * 600 + 300 * 5 + 2 * 300 * 196));
  }

  @Test
  void aLogWithoutLayersSaysWhatItLacks() {
    Path file =
        Cli.write(folder, "train.log", PREFIX + "solver.cpp:228] Iteration 20, loss = 2.3\n");

    assertThat(Cli.error(file)).contains("shows no layer", "Top shape");
  }

  @Test
  void aNetThatQuotesALogIsStillANet() {
    String net = "# net.cpp:157] Top shape: 1 5 (5)\n" + CaffeForksTest.input("x", "2x3");

    assertThat(profile(net).at("/totals/naive_bytes").asLong()).isEqualTo(24);
  }

  private JsonNode profile(String log, String... options) {
    return Cli.json(
        Stream.concat(
                Stream.of(Cli.write(folder, "train.log", log), "--gpu=4GB"), Stream.of(options))
            .toArray());
  }

  private static String messages(String text) {
    return text.replaceAll("(?m)^(?=\\w+\\.[ch]pp:)", PREFIX);
  }

  private static int lineStart(int index) {
    return LOG.lastIndexOf('\n', index) + 1;
  }

  private static String verdict(JsonNode report) {
    return report.at("/fit/verdict").asText();
  }

  private static long tensors(JsonNode report) {
    return report.at("/peak/tensor_bytes").asLong();
  }

  private static String read(String name) {
    try {
      return Files.readString(Cli.resource("caffe/run/" + name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
