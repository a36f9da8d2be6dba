package memprof.formats.onnx.graph;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The elements of a small tensor, in row-major order. Whole numbers and booleans stay exact. */
public final class Numbers {
  private static final long[] NO_INTEGERS = {};
  private static final double[] NO_REALS = {};

  private final long[] integers;
  private final double[] reals;

  private Numbers(long[] integers, double[] reals) {
    this.integers = integers;
    this.reals = reals;
  }

  public static Numbers ofIntegers(long... values) {
    return new Numbers(values.clone(), NO_REALS);
  }

  public static Numbers ofReals(double... values) {
    return new Numbers(NO_INTEGERS, values.clone());
  }

  public int size() {
    return integers.length + reals.length;
  }

  public boolean isReal() {
    return reals.length > 0;
  }

  /** An element, rounded towards zero. */
  public long integer(int index) {
    return isReal() ? (long) reals[index] : integers[index];
  }

  public double real(int index) {
    return isReal() ? reals[index] : (double) integers[index];
  }

  public long[] integers() {
    long[] all = new long[size()];
    Arrays.setAll(all, this::integer);
    return all;
  }

  public double[] reals() {
    double[] all = new double[size()];
    Arrays.setAll(all, this::real);
    return all;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Numbers numbers
        && Arrays.equals(integers, numbers.integers)
        && Arrays.equals(reals, numbers.reals);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(integers) + Arrays.hashCode(reals);
  }

  @Override
  public String toString() {
    return isReal() ? Arrays.toString(reals) : Arrays.toString(integers);
  }
}
