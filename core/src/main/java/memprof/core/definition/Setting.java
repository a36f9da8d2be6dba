package memprof.core.definition;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import memprof.core.graph.DataType;
import memprof.core.graph.Phase;

/** The key of one choice that changes how a definition is bound. */
@SuppressWarnings("UnusedTypeParameter") // T is the type of the value in Settings
public final class Setting<T> {
  public static final Setting<Long> BATCH = new Setting<>("--batch");
  public static final Setting<Long> TEST_BATCH = new Setting<>("--test-batch");
  public static final Setting<Map<String, Sample>> INPUTS = new Setting<>("--input");
  public static final Setting<Map<String, DimensionSum>> DIMENSIONS = new Setting<>("--dim");
  public static final Setting<Map<String, ShapeTemplate>> SHAPES = new Setting<>("--shape");
  public static final Setting<Phase> PHASE = new Setting<>("--phase");
  public static final Setting<List<String>> STAGES = new Setting<>("--stage");
  public static final Setting<Integer> LEVEL = new Setting<>("--level");
  public static final Setting<String> RUNTIME = new Setting<>("--runtime");
  public static final Setting<Optimizer> OPTIMIZER = new Setting<>("--optimizer");
  public static final Setting<DataType> AMP = new Setting<>("--amp");
  public static final Setting<DataType> WEIGHTS = new Setting<>("--weights");
  public static final Setting<Loss> LOSS = new Setting<>("--loss");
  public static final Setting<List<String>> FREEZE = new Setting<>("--freeze");
  public static final Setting<List<String>> ORTHOGONAL = new Setting<>("--orthogonal");
  public static final Setting<Path> INIT = new Setting<>("--init");

  /** Makes every input image a square of this side. Only the search for the largest sets it. */
  public static final Setting<Long> IMAGE_SIDE = new Setting<>("--fit image");

  private final String option;

  private Setting(String option) {
    this.option = option;
  }

  /** The command-line option that gives it. */
  public String option() {
    return option;
  }

  @Override
  public String toString() {
    return option;
  }
}
