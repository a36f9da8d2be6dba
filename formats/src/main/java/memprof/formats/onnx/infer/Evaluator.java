package memprof.formats.onnx.infer;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import memprof.formats.onnx.graph.Operand;
import memprof.formats.onnx.model.NodeDef;

/** Stands between the walk over a graph and each operator's rule. */
interface Evaluator {
  /** Applies the rule as it is. */
  Evaluator DIRECT = (node, inputs, rule) -> rule.apply(inputs);

  Outcome evaluate(
      NodeDef node,
      List<Optional<Operand>> inputs,
      Function<List<Optional<Operand>>, Outcome> rule);
}
