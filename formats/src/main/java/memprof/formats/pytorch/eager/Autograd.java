package memprof.formats.pytorch.eager;

import java.util.ArrayList;
import java.util.List;
import memprof.core.Bytes;
import memprof.core.memory.Kind;
import memprof.core.memory.Step;

/**
 * The tape and the backward pass: torch/csrc/autograd/engine.cpp.
 *
 * <p>Nodes run in the reverse of the order in which they were recorded. A node holds its incoming
 * gradients and what it saved until all its own gradients exist. Only then are those added to the
 * ones that other nodes left.
 */
public final class Autograd {
  /** A sum over outer axes stages up to twice its input. This is the most seen on an H100. */
  private static final long MOST_PARTIAL_SUMS = 136 * Bytes.MIB;

  private final Timeline timeline;
  private final boolean enabled;
  private final List<Operation> tape = new ArrayList<>();
  private final List<Tensor> parameters = new ArrayList<>();

  Autograd(Timeline timeline, boolean enabled) {
    this.timeline = timeline;
    this.enabled = enabled;
  }

  /** False under {@code no_grad}. */
  public boolean isEnabled() {
    return enabled;
  }

  /** Marks a tensor as a parameter with {@code requires_grad}. */
  public void train(Tensor parameter) {
    parameter.parameter = true;
    parameter.requiresGrad = enabled;
    parameters.add(parameter);
  }

  /** Notes that outputs were computed from inputs. Has no effect unless one needs a gradient. */
  public Operation record(List<Tensor> outputs, List<Tensor> inputs, Gradient gradient) {
    Operation operation = new Operation(timeline.owner(), outputs, inputs, gradient);
    boolean needed = false;
    for (Tensor input : inputs) {
      needed |= input.requiresGrad;
    }
    if (needed) {
      for (Tensor output : outputs) {
        output.requiresGrad = Tensor.isFloating(output.type());
      }
      tape.add(operation);
    }
    return operation;
  }

  /** Runs backward from scalar losses, and leaves a gradient on each parameter that they reach. */
  public void backward(List<Tensor> losses) {
    List<Tensor> kept = new ArrayList<>();
    for (Tensor loss : losses) {
      loss.grad = timeline.allocate("gradient", loss.shape(), loss.type());
      kept.add(loss.grad);
    }
    for (int i = tape.size() - 1; i >= 0; i--) {
      Operation operation = tape.get(i);
      List<Tensor> incoming = new ArrayList<>(1);
      for (Tensor output : operation.outputs) {
        if (output.grad != null) {
          incoming.add(output.grad);
        }
      }
      if (incoming.isEmpty()) {
        // A branch that leads to no loss is never told to let go.
        kept.addAll(operation.saved);
      } else {
        run(operation, incoming);
      }
    }
    kept.forEach(timeline::hold);
    parameters.forEach(this::adoptGradient);
  }

  private void run(Operation operation, List<Tensor> incoming) {
    Timeline.Owner forward = operation.owner;
    Kind kind =
        forward.kind() == Kind.PARAMETRIZATION || forward.kind() == Kind.DERIVED_WEIGHTS
            ? forward.kind()
            : Kind.ACTIVATION_GRADIENTS;
    Step step = new Step(Step.Stage.BACKWARD, forward.step().label());
    Timeline.Owner owner = new Timeline.Owner(step, forward.layer(), forward.tensor(), kind);
    timeline.enter(owner);
    timeline.launch(incoming);
    operation.saved.forEach(timeline::read);
    if (operation.workspace > 0) {
      timeline.workspace(operation.workspace);
    }
    List<Tensor> inputs = new ArrayList<>(operation.inputs);
    inputs.removeIf(input -> !input.requiresGrad);
    List<Tensor> grads = new ArrayList<>(inputs.size());
    for (Tensor input : inputs) {
      timeline.enter(owner.making(gradientName(input), kind));
      grads.add(fitted(operation.gradient.of(input, incoming.get(0)), input));
    }
    for (int i = 0; i < inputs.size(); i++) {
      timeline.enter(owner.making(gradientName(inputs.get(i)), kind));
      accumulate(inputs.get(i), grads.get(i));
    }
  }

  /** validate_outputs, and the copy that AccumulateGrad makes of a part of a larger gradient. */
  private Tensor fitted(Tensor grad, Tensor input) {
    boolean fits =
        grad.shape().elements() == input.shape().elements()
            && grad.type() == input.type()
            && (!input.parameter || grad.storage.bytes == input.storage.bytes);
    if (grad.shape().elements() > input.shape().elements()) {
      timeline.workspace(Math.min(MOST_PARTIAL_SUMS, Math.multiplyExact(2, grad.bytes())));
    }
    if (!fits) {
      return timeline.allocate(input.layout().dense(), input.type());
    }
    return grad.shape().equals(input.shape()) ? grad : grad.as(input.layout().dense());
  }

  /** input_buffer.cpp adds in place only if nothing else refers to the old sum, so assume not. */
  private void accumulate(Tensor input, Tensor grad) {
    if (input.grad == null) {
      input.grad = grad;
    } else {
      timeline.launch(List.of(input.grad, grad));
      input.grad = timeline.allocate(grad.layout().dense(), grad.type());
    }
  }

  /** AccumulateGrad takes over the buffer that it is given, unless another parameter has. */
  private void adoptGradient(Tensor parameter) {
    if (parameter.grad == null) {
      return;
    }
    if (parameter.grad.storage.kind == Kind.PARAMETER_GRADIENTS) {
      parameter.grad = timeline.allocate(parameter.layout(), parameter.type());
    }
    Storage storage = parameter.grad.storage;
    storage.name = gradientName(parameter);
    storage.layer = parameter.storage.layer;
    storage.kind = Kind.PARAMETER_GRADIENTS;
    storage.lastUse = Storage.END;
  }

  private static String gradientName(Tensor tensor) {
    return tensor.storage.name + " (gradient)";
  }
}
