package memprof.core.plan;

import java.util.Arrays;

/** A set of addresses, as sorted ranges that neither touch nor overlap. */
final class Ranges {
  /**
   * The start and the end (exclusive) of each range in turn, so the array is strictly increasing.
   */
  private long[] edges = new long[2];

  private int length;

  int count() {
    return length / 2;
  }

  long start(int range) {
    return edges[2 * range];
  }

  long end(int range) {
    return edges[2 * range + 1];
  }

  void add(long start, long end) {
    int low = Arrays.binarySearch(edges, 0, length, start);
    int high = Arrays.binarySearch(edges, 0, length, end);
    // The edges from `from` up to `to` are those of the ranges that merge with the new one.
    int from = (low < 0 ? -low - 1 : low) & ~1;
    int to = ((high < 0 ? -high - 1 : high + 1) + 1) & ~1;
    long mergedStart = from < to ? Math.min(start, edges[from]) : start;
    long mergedEnd = from < to ? Math.max(end, edges[to - 1]) : end;
    if (from == to && length == edges.length) {
      edges = Arrays.copyOf(edges, 2 * length);
    }
    System.arraycopy(edges, to, edges, from + 2, length - to);
    length += from + 2 - to;
    edges[from] = mergedStart;
    edges[from + 1] = mergedEnd;
  }
}
