package memprof.formats.pytorch.eager;

import java.util.ArrayList;
import java.util.List;

/** A node of the autograd graph: what one forward operator leaves for the backward pass. */
public final class Operation {
  final Timeline.Owner owner;
  final List<Tensor> outputs;
  final List<Tensor> inputs;
  final Gradient gradient;
  final List<Tensor> saved = new ArrayList<>(2);
  long workspace;

  Operation(Timeline.Owner owner, List<Tensor> outputs, List<Tensor> inputs, Gradient gradient) {
    this.owner = owner;
    this.outputs = outputs;
    this.inputs = inputs;
    this.gradient = gradient;
  }

  /** Keeps tensors alive until this node's backward has run. */
  public Operation saves(Tensor... tensors) {
    return saves(List.of(tensors));
  }

  public Operation saves(List<Tensor> tensors) {
    saved.addAll(tensors);
    return this;
  }

  /** For a product: each factor is kept only if the other needs a gradient. */
  public Operation savesFactors(Tensor left, Tensor right) {
    if (left.requiresGrad) {
      saved.add(right);
    }
    if (right.requiresGrad) {
      saved.add(left);
    }
    return this;
  }

  /** Estimates the backward kernel's workspace. */
  public Operation borrows(long bytes) {
    workspace = bytes;
    return this;
  }

  public Tensor output() {
    return outputs.get(0);
  }
}
