package memprof.formats.onnx.infer;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import memprof.core.graph.Shape;
import memprof.formats.onnx.graph.Numbers;
import memprof.formats.onnx.graph.Operand;
import memprof.formats.onnx.model.ElementTypes;
import memprof.formats.onnx.ops.SequenceOps;

/**
 * Extends the values that a loop carries, where three passes show them changing at a fixed rate.
 */
final class Trend {
  private Trend() {}

  /** The values {@code steps} passes after {@code third}, unless a shape changes unevenly. */
  static Optional<List<Operand>> extend(
      List<Operand> first, List<Operand> second, List<Operand> third, long steps) {
    List<Operand> extended = new ArrayList<>();
    for (int i = 0; i < third.size(); i++) {
      Optional<Operand> one = extend(first.get(i), second.get(i), third.get(i), steps);
      if (one.isEmpty()) {
        return Optional.empty();
      }
      extended.add(one.get());
    }
    return Optional.of(extended);
  }

  private static Optional<Operand> extend(Operand a, Operand b, Operand c, long steps) {
    if (c.items().isPresent()) {
      return extendSequence(b, c, steps);
    }
    Optional<Operand> shaped =
        extend(a.shape().dims(), b.shape().dims(), c.shape().dims(), steps)
            .map(dims -> Operand.of(c.type(), Shape.of(dims)));
    if (b.equals(c) && a.equals(b)) {
      return Optional.of(c);
    }
    if (shaped.isEmpty()
        || !ElementTypes.isInteger(c.type())
        || !b.shape().equals(c.shape())
        || Stream.of(a, b, c).anyMatch(operand -> operand.data().isEmpty())) {
      return shaped;
    }
    // A counter, which a later shape may need.
    return extend(elements(a), elements(b), elements(c), steps)
        .map(values -> shaped.get().holding(Numbers.ofIntegers(values)))
        .or(() -> shaped);
  }

  private static Optional<Operand> extendSequence(Operand b, Operand c, long steps) {
    List<Shape> earlier = b.items().orElse(List.of());
    List<Shape> items = new ArrayList<>(c.items().orElseThrow());
    int added = items.size() - earlier.size();
    if (added < 0 || added > earlier.size() || !items.subList(0, earlier.size()).equals(earlier)) {
      return Optional.empty();
    }
    List<Shape> fresh = List.copyOf(items.subList(earlier.size(), items.size()));
    if (!fresh.equals(earlier.subList(earlier.size() - added, earlier.size()))) {
      return Optional.empty();
    }
    int length = SequenceOps.checkLength(items.size() + added * steps);
    while (items.size() < length) {
      items.addAll(fresh);
    }
    return Optional.of(Operand.sequence(c.type(), items));
  }

  private static Optional<long[]> extend(long[] a, long[] b, long[] c, long steps) {
    if (a.length != c.length || b.length != c.length) {
      return Optional.empty();
    }
    long[] extended = new long[c.length];
    for (int i = 0; i < c.length; i++) {
      if (c[i] - b[i] != b[i] - a[i]) {
        return Optional.empty();
      }
      extended[i] = Math.addExact(c[i], Math.multiplyExact(c[i] - b[i], steps));
    }
    return Optional.of(extended);
  }

  private static long[] elements(Operand operand) {
    return operand.data().orElseThrow().integers();
  }
}
