package memprof.core.plan;

import java.util.ArrayList;
import java.util.List;
import memprof.core.memory.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * The addresses that are taken at each step, indexed by lifetime. It is a segment tree over the
 * steps, so those taken at any time in a lifetime are the union of a logarithmic number of sets.
 */
final class Occupancy {
  private final int leaves;
  private final int mostRanges;

  /** For each node, what is taken throughout its steps, and what is taken at any of them. */
  private final @Nullable Ranges[] throughout;

  private final @Nullable Ranges[] sometime;

  /**
   * A search reads only the highest {@code mostRanges} ranges of each set, which bounds its cost.
   */
  Occupancy(int steps, int mostRanges) {
    this.leaves = Integer.highestOneBit(2 * steps - 1);
    this.mostRanges = mostRanges;
    this.throughout = new Ranges[2 * leaves];
    this.sometime = new Ranges[2 * leaves];
  }

  /** Puts a buffer in the smallest gap that holds it, or else on top, and gives its offset. */
  long place(Buffer buffer) {
    if (buffer.bytes() == 0) {
      return 0;
    }
    List<Integer> covered = new ArrayList<>();
    List<Integer> above = new ArrayList<>();
    visit(1, 0, leaves - 1, buffer, covered, above);
    List<Ranges> taken = new ArrayList<>();
    covered.forEach(node -> taken.add(at(sometime, node)));
    above.forEach(node -> taken.add(at(throughout, node)));
    long offset = bestFit(taken, buffer.bytes());
    long end = Math.addExact(offset, buffer.bytes());
    for (int node : covered) {
      at(throughout, node).add(offset, end);
      at(sometime, node).add(offset, end);
    }
    above.forEach(node -> at(sometime, node).add(offset, end));
    return offset;
  }

  private static void visit(
      int node, int from, int to, Buffer buffer, List<Integer> covered, List<Integer> above) {
    if (buffer.first() <= from && to <= buffer.last()) {
      covered.add(node);
    } else if (buffer.first() <= to && from <= buffer.last()) {
      above.add(node);
      int middle = (from + to) >>> 1;
      visit(2 * node, from, middle, buffer, covered, above);
      visit(2 * node + 1, middle + 1, to, buffer, covered, above);
    }
  }

  private long bestFit(List<Ranges> sets, long bytes) {
    long floor = 0;
    for (Ranges set : sets) {
      floor =
          set.count() > mostRanges ? Math.max(floor, set.end(set.count() - mostRanges - 1)) : floor;
    }
    Ranges union = new Ranges();
    for (Ranges set : sets) {
      for (int i = set.count() - 1; i >= 0 && set.end(i) > floor; i--) {
        union.add(set.start(i), set.end(i));
      }
    }
    long best = 0;
    long bestGap = Long.MAX_VALUE;
    for (int i = 0; i < union.count(); i++) {
      long gap = union.start(i) - floor;
      if (gap >= bytes && gap < bestGap) {
        best = floor;
        bestGap = gap;
      }
      floor = union.end(i);
    }
    return bestGap == Long.MAX_VALUE ? floor : best;
  }

  private static Ranges at(@Nullable Ranges[] sets, int node) {
    Ranges set = sets[node];
    if (set == null) {
      set = new Ranges();
      sets[node] = set;
    }
    return set;
  }
}
