package memprof.formats.onnx.ops;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;
import memprof.core.graph.DataType;
import memprof.formats.onnx.graph.Numbers;
import memprof.formats.onnx.graph.Operand;
import memprof.formats.onnx.model.ElementTypes;

/** Computes the elements of small tensors, which is all that shape arithmetic needs. */
final class Folds {
  /** Where an output's element comes from. */
  record Pick(Numbers source, int index) {}

  private Folds() {}

  /** Elements of the output's type, from whichever function suits that type. */
  static Optional<Numbers> generate(
      Operand output, IntToLongFunction integer, IntToDoubleFunction real) {
    int size = (int) output.shape().elements();
    if (ElementTypes.isInteger(output.type())) {
      long[] values = new long[size];
      Arrays.setAll(values, i -> narrow(output.type(), integer.applyAsLong(i)));
      return Optional.of(Numbers.ofIntegers(values));
    }
    double[] values = new double[size];
    // A size computed in float32 must round as it will in the runtime.
    boolean wide = output.type() == DataType.FLOAT64;
    Arrays.setAll(values, i -> wide ? real.applyAsDouble(i) : (float) real.applyAsDouble(i));
    return Optional.of(Numbers.ofReals(values));
  }

  /** Copies each element from where its coordinates say. */
  static Optional<Numbers> pick(Operand output, Function<long[], Pick> from) {
    Pick[] picks = new Pick[(int) output.shape().elements()];
    Arrays.setAll(picks, i -> from.apply(Axes.coordinates(output.shape(), i)));
    return generate(
        output,
        i -> picks[i].source().integer(picks[i].index()),
        i -> picks[i].source().real(picks[i].index()));
  }

  /** An input's element at some coordinates, broadcast. */
  static Pick at(Call call, int slot, long[] coordinates) {
    Call.require(call.shape(slot).elements() > 0, "it reads an element of an empty tensor");
    return new Pick(call.numbers(slot), Axes.flat(call.shape(slot), coordinates));
  }

  static long integerAt(Call call, int slot, long[] coordinates) {
    Pick pick = at(call, slot, coordinates);
    return pick.source().integer(pick.index());
  }

  /** The first input, broadcast or tiled to the output's shape and cast to its type. */
  static Optional<Numbers> repeat(Call call, Operand output) {
    return pick(output, coordinates -> at(call, 0, coordinates));
  }

  static Operator.Fold unary(DoubleUnaryOperator function) {
    return (call, output) -> {
      IntToDoubleFunction real = i -> function.applyAsDouble(call.numbers(0).real(i));
      return generate(output, i -> (long) real.applyAsDouble(i), real);
    };
  }

  /** Combines all the inputs from the left, exactly where they are all whole numbers. */
  static Operator.Fold combine(LongBinaryOperator integer, DoubleBinaryOperator real) {
    return (call, output) -> {
      boolean whole = true;
      for (int slot = 0; slot < call.inputCount(); slot++) {
        whole &= !call.numbers(slot).isReal();
      }
      long[] integers = new long[(int) output.shape().elements()];
      double[] reals = new double[integers.length];
      try {
        for (int i = 0; i < integers.length; i++) {
          long[] coordinates = Axes.coordinates(output.shape(), i);
          for (int slot = 0; slot < call.inputCount(); slot++) {
            Pick next = at(call, slot, coordinates);
            if (whole) {
              long value = next.source().integer(next.index());
              integers[i] = slot == 0 ? value : integer.applyAsLong(integers[i], value);
            } else {
              double value = next.source().real(next.index());
              reals[i] = slot == 0 ? value : real.applyAsDouble(reals[i], value);
              integers[i] = (long) reals[i];
            }
          }
        }
      } catch (ArithmeticException e) {
        // An overflow or a division by zero matters only if a shape needs the result.
        return Optional.empty();
      }
      return generate(output, i -> integers[i], i -> reals[i]);
    };
  }

  private static long narrow(DataType type, long value) {
    return switch (type) {
      case BOOL -> value == 0 ? 0 : 1;
      case INT8 -> (byte) value;
      case UINT8 -> value & 0xFF;
      default -> value;
    };
  }
}
