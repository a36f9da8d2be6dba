package memprof.formats.onnx.infer;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import memprof.core.InputException;
import memprof.core.Spelling;
import memprof.formats.onnx.graph.Value;
import org.jspecify.annotations.Nullable;

/** The values that a graph can see by name: its own, then those of the graphs around it. */
final class Scope {
  private final @Nullable Scope outer;
  private final Map<String, Value> values = new HashMap<>();

  Scope(@Nullable Scope outer) {
    this.outer = outer;
  }

  Value define(Value value) {
    values.put(value.name(), value);
    return value;
  }

  Value get(String name) {
    for (Scope scope = this; scope != null; scope = scope.outer) {
      Value value = scope.values.get(name);
      if (value != null) {
        return value;
      }
    }
    throw new InputException(
        "no input, weight or node gives '"
            + name
            + "'"
            + Spelling.suggestion(name, new TreeSet<>(values.keySet())));
  }
}
