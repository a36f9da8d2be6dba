package memprof.formats.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import memprof.core.InputException;
import memprof.core.definition.Settings;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorsTest {
  @ParameterizedTest(name = "{0} of {1}")
  @CsvFileSource(resources = "operators.txt", delimiter = '|', quoteCharacter = '\'')
  void outputsAreThoseOfOnnxRuntime(String op, String inputs, String attributes, String outputs) {
    List<String> expected = List.of(outputs.split("; "));

    assertThat(outputsOf(op, inputs, attributes, expected.size())).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}: {3}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          Add | 2x3; 4 | | shapes 2x3 and 4 do not broadcast
          Add | | | it needs an input in position 1
          Conv | 1x3x8x8; 4x5x3x3 | | has 3 channels, but the weight 4x5x3x3 expects 5
          Conv | 1x3x2x2; 4x3x3x3 | | larger than the padded image 2x2
          Conv | 1x3x8x8; 4x3x3x3 | "strides": [0, 1] | 'strides' can't be below 1
          Conv | 1x3x8x8; 4x3x3x3 | "strides": 2 | 'strides' must be a list of whole numbers
          Conv | 1x3x8x8; 4x3x3x3 | "stride": [2, 2] | did you mean 'strides'?
          MaxPool | 1x3x8x8 | | 'kernel_shape' is missing
          MatMul | 2x3; 4x5 | | 2x3 can't be multiplied by one of 4x5
          Reshape | 2x3; =[4, -1] | | 2x3 can't be reshaped to [4, -1]
          Concat | 2x3; 3x3 | "axis": 1 | can't be joined on axis 1
          Transpose | 2x3 | "perm": [0, 0] | does not name each axis
          Expand | 1; =[4294967296, 4294967296] | | overflows 64 bits
          ImageDecoder | | | it needs an input in position 1
          LSTM | 3x2x4; scalar; 1x8x2 | | (scalar) must have 3 axes
          Rellu | 2 | | did you mean 'Relu'?
          """)
  void aFaultNamesTheNodeAndTheCause(String op, String inputs, String attributes, String cause) {
    assertThatThrownBy(() -> outputsOf(op, inputs, attributes, 1))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("net:1:", "node 'o0' (" + op + ")", cause);
  }

  /** Whatever an operator is given, it answers or it explains. */
  @Property(seed = "7", tries = 12)
  void noOperandsCrashARule(@ForAll long seed) {
    Random random = new Random(seed);
    List<String> choices =
        List.of(
            "-",
            "scalar",
            "0",
            "3",
            "2x3",
            "3x3",
            "2x0x3",
            "2x3x4",
            "1x3x4x4",
            "3x3x1x1",
            "2x2x2x2x2",
            "=0",
            "=-1",
            "=2",
            "=[]",
            "=[1]",
            "=[0, -1]",
            "=[2, 3]",
            "=[0.5]");
    int answered = 0;
    for (List<String> family : new OnnxFormat().layerTypes().values()) {
      for (String op : family) {
        String inputs =
            random
                .ints(1 + random.nextInt(5), 0, choices.size())
                .mapToObj(choices::get)
                .collect(Collectors.joining("; "));
        try {
          answered += outputsOf(op, inputs, "", 1).size();
        } catch (InputException e) {
          assertThat(e).hasMessageContaining("node 'o0'");
        }
      }
    }
    assertThat(answered).isGreaterThan(50);
  }

  @Test
  void shapeArithmeticIsFolded() {
    Bound bound =
        new TextModel()
            .input("x", "batch x 6 x 10")
            .scalar("zero", 0)
            .scalar("one", 1)
            .scalar("four", 4)
            .list("first", 0)
            .list("from", 1)
            .list("to", 3)
            .list("open", -1, 7)
            .node("sizes = Shape x")
            .node("batch = Gather sizes zero")
            .node("steps = Range zero batch one")
            .node("tail = Slice sizes from to")
            .node("area = ReduceProd tail")
            .node("quarter = Div area four")
            .node("lead = Unsqueeze batch first")
            .node("target = Concat lead quarter", "axis i: 0")
            .node("zeros = ConstantOfShape target")
            .node("isOpen = Less open zero")
            .node("chosen = Where isOpen tail open")
            .node("a b = Split chosen", "num_outputs i: 2")
            .node("swapped = Concat b a", "axis i: 0")
            .node("real = Cast swapped", "to i: 1")
            .node("root = Sqrt real")
            .node("up = Ceil root")
            .node("whole = Cast up", "to i: 7")
            .node("last = Add whole swapped")
            .node("grid = ConstantOfShape last")
            .atBatch(5);

    assertThat(bound.shape("steps")).isEqualTo("5");
    assertThat(bound.shape("zeros")).isEqualTo("5x15");
    assertThat(bound.shape("grid")).isEqualTo("10x9");
  }

  @Test
  void sequencesKeepEachItemsShape() {
    Bound bound =
        new TextModel()
            .input("x", "2 x 7")
            .scalar("three", 3)
            .scalar("last", -1)
            .node("parts = SplitToSequence x three", "axis i: 1")
            .node("tail = SequenceAt parts last")
            .node("more = SequenceInsert parts x")
            .node("joined = ConcatFromSequence more", "axis i: 1")
            .node("fewer = SequenceErase parts")
            .node("stacked = ConcatFromSequence fewer", "axis i: 0", "new_axis i: 1")
            .bind();

    assertThat(bound.shape("tail")).isEqualTo("2x1");
    assertThat(bound.shape("joined")).isEqualTo("2x14");
    assertThat(bound.shape("stacked")).isEqualTo("2x2x3");
  }

  private static List<String> outputsOf(String op, String inputs, String attributes, int count) {
    StringJoiner fed = new StringJoiner(", ");
    StringJoiner constants = new StringJoiner(", ");
    List<String> names = new ArrayList<>();
    for (String input : inputs == null ? new String[0] : inputs.split("; ")) {
      String name = input.equals("-") ? "''" : "'i" + names.size() + "'";
      names.add(name);
      if (input.startsWith("=")) {
        constants.add(name + ": " + input.substring(1));
      } else if (!input.equals("-")) {
        String[] parts = (input + ":float32").split(":", -1);
        String dims = parts[0].replace("scalar", "").replace('x', ',');
        fed.add(name + ": {'shape': [" + dims + "], 'type': '" + parts[1] + "'}");
      }
    }
    List<String> outputs = IntStream.range(0, count).mapToObj(i -> "'o" + i + "'").toList();
    String json =
        "{'inputs': {%s}, 'constants': {%s}, 'nodes': [{'op': '%s', 'inputs': %s, 'outputs': %s, 'attributes': {%s}}]}"
            .formatted(fed, constants, op, names, outputs, attributes == null ? "" : attributes);
    Bound bound = Bound.of(json.replace('\'', '"'), Settings.NONE);
    return IntStream.range(0, count)
        .mapToObj(i -> bound.tensor("o" + i))
        .map(out -> (out.shape() + ":" + out.type().label()).replace(":float32", ""))
        .toList();
  }
}
