package memprof.formats.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import memprof.core.graph.DataType;
import memprof.core.memory.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ControlFlowTest {
  private static TextModel branches(TextModel model) {
    TextModel narrow = new TextModel().weight("a", 8, 2).node("n = MatMul x a").outputs("n");
    TextModel wide = new TextModel().weight("b", 8, 5).node("w = MatMul x b").outputs("w");
    return model.node("y = If flag", narrow.as("then_branch"), wide.as("else_branch")).outputs("y");
  }

  /** Adds a row to what it carries on each pass, and collects one. */
  private static String growing(String condition) {
    return new TextModel()
        .formals("i", "go", "rows")
        .node("longer = Concat rows x", "axis i: 0")
        .node("each = Relu x")
        .node("total = ReduceSum x", "keepdims i: 0")
        .node(condition)
        .outputs("again", "longer", "each")
        .as("body");
  }

  private static TextModel loop(long count, String condition) {
    return new TextModel()
        .input("x", "1 x 8")
        .scalar("count", count)
        .scalar("four", 4)
        .node("start = Equal four four")
        .node("grown collected = Loop count start x", growing(condition));
  }

  @Test
  void anIfThatTheDataDecidesTakesItsLargerBranch() {
    Bound bound =
        branches(new TextModel().input("x", "3 x 8").input("flag", "", DataType.BOOL)).bind();

    assertThat(bound.shape("y")).isEqualTo("3x5");
    assertThat(bound.notes()).contains("The branches of 'y' give different shapes");
  }

  @Test
  void anIfThatIsDecidedStillLoadsBothBranchesWeights() {
    Bound bound =
        branches(new TextModel().input("x", "3 x 8").scalar("one", 1).node("flag = Equal one one"))
            .bind();

    assertThat(bound.shape("y")).isEqualTo("3x2");
    assertThat(bound.notes()).doesNotContain("--shape");
    assertThat(bound.atPeak(Kind.PARAMETERS))
        .isEqualTo(8 + 4 * 8 * (2 + 5))
        .isEqualTo(bound.parameterBytes());
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 5, 17, 18, 19, 50_000_000})
  void aLoopGrowsWhatItCarriesOnEveryPass(long count) {
    Bound bound = loop(count, "again = Identity go").bind();

    assertThat(bound.shape("grown")).isEqualTo((count + 1) + "x8");
    assertThat(bound.tensor("collected").shape().elements()).isEqualTo(count * 8);
    assertThat(bound.notes()).doesNotContain("--shape");
  }

  @Test
  void aLoopWithoutACountRunsUntilItsConditionFails() {
    assertThat(loop(Long.MAX_VALUE, "again = Less i four").bind().shape("collected"))
        .isEqualTo("5x1x8");
  }

  @Test
  void aLoopThatTheDataStopsTakesItsCountAsABound() {
    Bound bound = loop(100, "again = Less total total").bind();

    assertThat(bound.shape("collected")).isEqualTo("100x1x8");
    assertThat(bound.notes()).contains("ASSUMPTION Sizes that depend on the data");
  }

  @ParameterizedTest
  @ValueSource(strings = {"again = Less total total", "again = Identity go"})
  void aLoopThatNothingBoundsIsIncomplete(String condition) {
    assertThat(loop(Long.MAX_VALUE, condition).bind().notes())
        .contains("INCOMPLETE Nothing in the file bounds");
  }

  @Test
  void aScanStacksItsResultsAndCostsItsBody() {
    String body =
        new TextModel()
            .formals("sum", "item")
            .list("many", 1000, 1)
            .node("big = Tile item many")
            .node("small = ReduceMax big")
            .node("next = Add sum small")
            .outputs("next", "item")
            .as("body");
    Bound bound =
        new TextModel()
            .input("start", "2 x 4")
            .input("x", "2 x 9 x 4")
            .node(
                "sum all = Scan start x",
                body,
                "num_scan_inputs i: 1",
                "scan_input_axes ints: 1",
                "scan_output_axes ints: -1")
            .bind();

    assertThat(bound.shape("all")).isEqualTo("2x4x9");
    assertThat(bound.atPeak(Kind.TEMPORARIES)).isGreaterThan(2000 * 4 * 4);
  }

  @Test
  void aSequenceMapAppliesItsBodyToEachItem() {
    String body =
        new TextModel()
            .formals("item")
            .node("twice = Concat item item", "axis i: 0")
            .outputs("twice")
            .as("body");
    Bound bound =
        new TextModel()
            .input("a", "2 x 3")
            .input("b", "5 x 3")
            .node("items = SequenceConstruct a b")
            .node("mapped = SequenceMap items", body)
            .node("y = ConcatFromSequence mapped", "axis i: 0")
            .bind();

    assertThat(bound.shape("y")).isEqualTo("14x3");
  }

  @Test
  void localFunctionsAreInlinedWithTheirAttributes() {
    String body =
        "input: 'in' output: 'out' attribute_proto { name: 'along' i: 0 } "
            + TextModel.nodeText("inner = Relu in")
            + TextModel.nodeText("out = Concat inner in", "axis ref_attr_name: 'along'");
    Bound bound =
        new TextModel()
            .function("Double", body)
            .input("x", "2 x 3")
            .node("a = local.Double x")
            .node("b = local.Double a", "along i: 1")
            .bind();

    assertThat(bound.shape("b/inner")).isEqualTo("4x3");
    assertThat(bound.shape("b")).isEqualTo("4x6");
  }

  @Test
  void functionsThatRecurOrExplodeAreRefusedBeforeInlining() {
    TextModel model = new TextModel().input("x", "2").node("y = local.F0 x");
    for (int i = 0; i < 40; i++) {
      String next = " = local.F" + (i + 1);
      model.function(
          "F" + i,
          "input: 'a' output: 'c' "
              + TextModel.nodeText("b" + next + " a")
              + TextModel.nodeText("c" + next + " b"));
    }
    assertThatThrownBy(model::bind).hasMessageContaining("more than 1,000,000 nodes");

    model.function("F40", "input: 'a' output: 'b' " + TextModel.nodeText("b = local.F0 a"));
    assertThatThrownBy(model::bind).hasMessageContaining("function 'F0' calls itself");
  }
}
