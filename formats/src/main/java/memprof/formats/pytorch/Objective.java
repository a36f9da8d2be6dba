package memprof.formats.pytorch;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import memprof.core.InputException;
import memprof.core.Note;
import memprof.core.Words;
import memprof.core.definition.Loss;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import memprof.core.memory.Kind;
import memprof.core.memory.Step;
import memprof.formats.onnx.graph.Graph;
import memprof.formats.onnx.graph.Value;
import memprof.formats.pytorch.eager.Tensor;
import memprof.formats.pytorch.eager.Timeline;
import memprof.formats.pytorch.eager.Torch;
import memprof.formats.pytorch.operators.Losses;

/**
 * The losses that backward starts from, and the note that says which were assumed. The first output
 * that can be trained gets the chosen loss. Any other gets its mean, so that no head is left out.
 */
record Objective(List<Tensor> losses, Note note) {
  static Objective of(Torch torch, Graph graph, Forward forward, Recipe recipe) {
    List<Value> outputs = new ArrayList<>(graph.outputs());
    outputs.removeIf(output -> output.kvCache() || !forward.tensor(output).requiresGrad());
    if (outputs.isEmpty()) {
      throw new InputException(
          recipe.frozen().isEmpty()
              ? "no output depends on a floating-point weight, so there is nothing to train;"
                  + " export the model with its weights, before quantising it"
              : "--freeze leaves nothing to train; for inference use --phase test");
    }
    Value first = outputs.get(0);
    boolean classes = first.shape().rank() >= 2;
    Loss loss = recipe.loss().orElse(classes ? Loss.CROSS_ENTROPY : Loss.MEAN);
    if (loss == Loss.CROSS_ENTROPY && !classes) {
      throw new InputException(
          "--loss cross-entropy needs a batch of class scores, but output '"
              + first.name()
              + "' has shape "
              + first.shape()
              + "; use --loss mean");
    }
    Timeline timeline = torch.timeline();
    Step step = new Step(Step.Stage.FORWARD, "loss");
    timeline.enter(new Timeline.Owner(step, OptionalInt.empty(), "loss", Kind.ACTIVATIONS));
    List<Tensor> losses = new ArrayList<>();
    for (Value output : outputs) {
      Tensor scores = forward.tensor(output);
      losses.add(
          losses.isEmpty() && loss == Loss.CROSS_ENTROPY
              ? Losses.crossEntropy(torch, scores, targets(timeline, scores.shape()), Shape.SCALAR)
              : Losses.mean(torch, scores));
    }
    losses.forEach(timeline::holdToEnd);
    return new Objective(losses, note(loss, outputs));
  }

  /** A label for each sample, token or pixel. The classes of a sequence are on its last axis. */
  private static Tensor targets(Timeline timeline, Shape scores) {
    Shape labels = scores.with(scores.rank() == 3 ? 2 : 1, 1);
    return timeline.input("labels", OptionalInt.empty(), Kind.INPUTS, labels, DataType.INT64);
  }

  private static Note note(Loss loss, List<Value> outputs) {
    return Note.assumption(
        "The loss is taken to be "
            + (loss == Loss.MEAN ? "the mean of '" : "cross-entropy on '")
            + outputs.get(0).name()
            + (outputs.size() == 1
                ? "'"
                : "', plus the mean of " + Words.count(outputs.size() - 1, "other output"))
            + " (--loss).");
  }
}
