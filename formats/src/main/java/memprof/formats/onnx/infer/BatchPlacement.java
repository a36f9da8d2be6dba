package memprof.formats.onnx.infer;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import memprof.core.InputException;
import memprof.core.graph.Shape;

/**
 * The axis that takes the batch after a Reshape to a constant shape.
 *
 * <p>A Reshape keeps the order of elements, so an axis has a place that both shapes agree on: the
 * product of the axes before it. The batch goes to an axis at the place where it was.
 *
 * @param isGuess whether a neighbouring axis would have done as well
 */
record BatchPlacement(int axis, boolean isGuess) {
  /**
   * @param input the Reshape's input at the exported batch, which {@code from} carries, alone or
   *     merged with other axes
   * @param target the constant as written, with any 0 and -1
   */
  static BatchPlacement of(Shape input, int from, long batch, Shape output, long[] target) {
    long start = input.elements(0, from);
    long end = input.elements(0, from + 1);
    List<Integer> whole = new ArrayList<>();
    List<Integer> overlapping = new ArrayList<>();
    List<Integer> touching = new ArrayList<>();
    for (int axis = 0; axis < output.rank(); axis++) {
      long low = output.elements(0, axis);
      long high = output.elements(0, axis + 1);
      if (output.dim(axis) % batch != 0) {
        continue;
      }
      if (output.dim(axis) == batch && start <= low && high <= end) {
        if (batch > 1 || ones(output, low, output.rank()) > otherOnes(input, from, low)) {
          whole.add(axis);
        } else if (start == end) {
          whole.add(axis);
        }
      } else if (low < end && start < high) {
        overlapping.add(axis);
      } else if (batch == 1 && low < high && (low == end || high == start)) {
        touching.add(axis);
      }
    }
    if (!whole.isEmpty()) {
      // Among several axes of 1, it keeps its turn.
      int turn = start == end ? Math.min(ones(input, start, from), whole.size() - 1) : 0;
      return new BatchPlacement(open(whole, target).orElse(whole.get(turn)), false);
    }
    List<Integer> candidates = overlapping.isEmpty() ? touching : overlapping;
    if (candidates.isEmpty()) {
      throw new InputException("no axis of " + output + " can take the batch of " + input);
    }
    Optional<Integer> open = open(candidates, target);
    // The batch merges with the heads that follow it, but never with the features on the last axis.
    int last = candidates.get(candidates.size() - 1);
    int likely = overlapping.isEmpty() && last < output.rank() - 1 ? last : candidates.get(0);
    if (open.isPresent() && open.get() == output.rank() - 1 && candidates.size() > 1) {
      return new BatchPlacement(likely, true);
    }
    return new BatchPlacement(open.orElse(likely), open.isEmpty() && candidates.size() > 1);
  }

  /** The first candidate whose size the constant leaves to the input. */
  private static Optional<Integer> open(List<Integer> candidates, long[] target) {
    return candidates.stream()
        .filter(axis -> axis < target.length && target[axis] <= 0)
        .findFirst();
  }

  private static int otherOnes(Shape input, int from, long place) {
    return ones(input, place, input.rank()) - (input.dim(from) == 1 ? 1 : 0);
  }

  /** How many of the axes before {@code limit} are of size 1, at a place. */
  private static int ones(Shape shape, long place, int limit) {
    int count = 0;
    for (int axis = 0; axis < limit; axis++) {
      count += shape.dim(axis) == 1 && shape.elements(0, axis) == place ? 1 : 0;
    }
    return count;
  }
}
