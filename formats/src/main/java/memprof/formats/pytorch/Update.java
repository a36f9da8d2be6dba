package memprof.formats.pytorch;

import java.util.List;
import java.util.OptionalInt;
import memprof.core.definition.Optimizer;
import memprof.core.memory.Kind;
import memprof.core.memory.Step;
import memprof.formats.pytorch.eager.Tensor;
import memprof.formats.pytorch.eager.Timeline;

/**
 * The optimizer's step: the _multi_tensor functions of torch/optim, which are the default on CUDA.
 * They work on all parameters at once, so each temporary is as large as the trained weights.
 */
record Update(List<String> state, List<String> temporaries) {
  static Update of(Optimizer optimizer) {
    return switch (optimizer) {
      case NONE -> new Update(List.of(), List.of());
      case SGD, NESTEROV -> new Update(List.of("momentum_buffer"), List.of());
      case ADAGRAD -> new Update(List.of("sum"), List.of("std", "numerator"));
      case RMSPROP -> new Update(List.of("square_avg"), List.of("avg"));
      case ADADELTA -> new Update(List.of("square_avg", "acc_delta"), List.of("std", "delta"));
      case ADAM, ADAMW -> new Update(List.of("exp_avg", "exp_avg_sq"), List.of("denominator"));
    };
  }

  /** The state was made by an earlier step, so it is there from the start. */
  void run(Timeline timeline, List<Forward.Parameter> parameters) {
    if (state.isEmpty()) {
      return;
    }
    Step step = new Step(Step.Stage.UPDATE, "optimizer");
    timeline.enter(new Timeline.Owner(step, OptionalInt.empty(), "", Kind.TEMPORARIES));
    timeline.launch(List.of());
    for (Forward.Parameter parameter : parameters) {
      Tensor weight = parameter.tensor();
      if (!weight.hasGrad()) {
        continue;
      }
      timeline.enter(
          new Timeline.Owner(step, parameter.layer(), parameter.name(), Kind.TEMPORARIES));
      for (String part : state) {
        String name = parameter.name() + " (" + part + ")";
        timeline.state(name, parameter.layer(), Kind.OPTIMIZER, weight.shape(), weight.type());
      }
      temporaries.forEach(part -> timeline.allocate(part, weight.shape(), weight.type()));
    }
  }
}
