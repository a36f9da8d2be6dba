package memprof.formats.pytorch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import memprof.core.Bytes;
import memprof.core.Note;
import memprof.core.Words;
import memprof.core.graph.DataType;
import memprof.core.memory.Buffer;
import memprof.core.memory.Footprint;
import memprof.core.memory.Kind;
import memprof.core.memory.Peak;
import memprof.formats.onnx.graph.Graph;
import memprof.formats.onnx.graph.Node;
import memprof.formats.onnx.graph.Value;

/** The notes of one run: what had to be assumed because an ONNX file doesn't say. */
final class Assumptions {
  private static final String EXPORT =
      "torch.onnx.export(..., dynamo=False, training=torch.onnx.TrainingMode.TRAINING,"
          + " do_constant_folding=False)";

  private final Graph graph;
  private final Recipe recipe;
  private final List<Note> notes = new ArrayList<>();

  Assumptions(Graph graph, Recipe recipe) {
    this.graph = graph;
    this.recipe = recipe;
  }

  List<Note> notes() {
    return notes;
  }

  void add(Note note) {
    notes.add(note);
  }

  void aboutTheRun(Footprint footprint) {
    assume(
        "The figures are for eager PyTorch on one GPU, without sharding, checkpointing or"
            + " torch.compile. Tensors plus workspaces are what torch.cuda.max_memory_allocated()"
            + " shows. The total is what the card must have; nvidia-smi shows about that, or more"
            + " while there is room to cache.");
    if (recipe.floatType() != DataType.FLOAT32) {
      assume(
          "The inputs and the optimizer's state are "
              + recipe.floatType().label()
              + " too, with no float32 copy of the weights (--weights; --amp keeps one).");
    }
    long gradients = 0;
    for (Buffer buffer : footprint.buffers()) {
      gradients += buffer.kind() == Kind.PARAMETER_GRADIENTS ? buffer.bytes() : 0;
    }
    if (recipe.training()) {
      assume(
          "zero_grad() is taken to come before the forward pass. Calling it later, or accumulating"
              + " gradients, adds up to "
              + Bytes.format(gradients)
              + ".");
    }
  }

  void aboutTheExport(int restored, boolean exportedByPyTorch) {
    if (restored > 0) {
      assume(
          "The file was exported in eval mode, which folded BatchNorm into "
              + Words.count(restored, "layer")
              + ". Its cost is put back."
              + (recipe.training()
                  ? " Dropout that the export removed is not. To see everything, use "
                      + EXPORT
                      + "."
                  : ""));
      return;
    }
    if (recipe.training() && mayHideBatchNorm()) {
      String text =
          "The convolutions have biases, and the model is taken to have no BatchNorm. If another"
              + " tool or a fuse() method folded it into them, training needs up to twice the"
              + " activations shown; export the unfused model.";
      notes.add(exportedByPyTorch ? Note.assumption(text) : Note.warning(text));
    }
    if (recipe.training() && graph.nodes().stream().noneMatch(Assumptions::showsTraining)) {
      String text =
          "The file has no dropout, which can add a quarter to the activations. An export in eval"
              + " mode removes it; "
              + EXPORT
              + " keeps it.";
      // Transformers are mostly trained with it.
      notes.add(hasAttention() ? Note.warning(text) : Note.assumption(text));
    }
  }

  void aboutOperators(SortedSet<String> withoutRule) {
    if (hasAttention()) {
      assume(
          "Attention is taken to be scaled_dot_product_attention, whose fused kernels keep no"
              + " matrix of scores.");
    }
    if (recipe.training() && has("LeakyRelu")) {
      assume(
          "LeakyReLU after a convolution is taken to have inplace=True. What it needs without that"
              + " is counted as overhead.");
    }
    if (!withoutRule.isEmpty()) {
      String text =
          "There is no PyTorch rule for "
              + Words.someOf(withoutRule)
              + ". Each is taken to keep its inputs, its outputs, all values of its subgraphs, and"
              + " one more tensor as large as its output.";
      // Another runtime's fused operator may stand for any number of PyTorch's, and a quantised one
      // hides weights.
      boolean foreign =
          withoutRule.stream()
              .anyMatch(
                  op -> op.contains(".") || op.startsWith("QLinear") || op.endsWith("Integer"));
      notes.add(
          foreign
              ? Note.incomplete(
                  text + " It may hide more: profile the file as PyTorch exported it.")
              : Note.warning(text));
    }
  }

  void aboutFreezing(int frozen, int all) {
    if (frozen > 0) {
      assume(Bytes.grouped(frozen) + " of " + Words.count(all, "weight") + " frozen (--freeze).");
    }
  }

  void aboutOrthogonal(Set<Value> weights, Footprint footprint) {
    if (weights.isEmpty()) {
      return;
    }
    Peak peak = Peak.of(footprint);
    String text =
        "The orthogonal parametrisation of "
            + Words.count(weights.size(), "weight")
            + " (--orthogonal) holds "
            + Bytes.format(peak.byKind().getOrDefault(Kind.PARAMETRIZATION, 0L))
            + " of the "
            + Bytes.format(peak.bytes())
            + " of tensors, and a smaller batch doesn't shrink it.";
    if (recipe.training()) {
      Value worst =
          weights.stream()
              .max(Comparator.comparingLong(this::request).thenComparing(Value::name))
              .orElseThrow();
      text +=
          " Backward through the matrix exponential of '"
              + worst.name()
              + "' asks for "
              + Bytes.format(request(worst))
              + " in one piece.";
    }
    notes.add(Note.warning(text));
  }

  private long request(Value weight) {
    return Orthogonal.largestRequest(weight.shape(), recipe.typeOf(weight.type()));
  }

  private boolean hasAttention() {
    return has("ScaledDotProductAttention") || has("Attention");
  }

  private boolean has(String op) {
    return graph.nodes().stream().anyMatch(node -> node.is(op));
  }

  private boolean mayHideBatchNorm() {
    return graph.nodes().stream().noneMatch(node -> node.op().endsWith("Normalization"))
        && graph.nodes().stream().anyMatch(n -> n.is("Conv") && n.optionalInput(2).isPresent());
  }

  private static boolean showsTraining(Node node) {
    return node.is("Dropout") || (node.is("BatchNormalization") && node.outputs().size() > 1);
  }

  private void assume(String text) {
    notes.add(Note.assumption(text));
  }
}
