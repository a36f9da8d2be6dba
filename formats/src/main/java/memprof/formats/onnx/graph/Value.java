package memprof.formats.onnx.graph;

import java.util.Optional;
import memprof.core.graph.DataType;
import memprof.core.graph.Shape;
import org.jspecify.annotations.Nullable;

/**
 * One tensor of a bound graph.
 *
 * @param id unique in the model, subgraphs included; values are equal when their ids are
 * @param kvCache whether it is a past or present key or value of a decoder
 */
public record Value(int id, String name, Operand operand, Origin origin, boolean kvCache) {
  /** Where a value comes from. A computed value takes the last of these that an input leads to. */
  public enum Origin {
    /** Stored in the file as an initializer. */
    INITIALIZER,
    /** Stored in the file as a Constant node. */
    CONSTANT,
    /** Computed from stored values alone, such as a transposed weight. */
    DERIVED,
    /** Computed from the shapes of inputs, but not from their elements. */
    SHAPE,
    /** An input of the graph. */
    INPUT,
    /** Computed from the elements of an input. */
    ACTIVATION
  }

  public DataType type() {
    return operand.type();
  }

  public Shape shape() {
    return operand.shape();
  }

  public long bytes() {
    return operand.bytes();
  }

  /** The elements, where they are few and known. */
  public Optional<Numbers> data() {
    return operand.data();
  }

  /** Whether the file holds it, as an initializer or a Constant node. */
  public boolean isStored() {
    return origin == Origin.INITIALIZER || origin == Origin.CONSTANT;
  }

  /** Whether it depends on an input, if only on its shape. */
  public boolean dependsOnInput() {
    return !isStored() && origin != Origin.DERIVED;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Value value && id == value.id;
  }

  @Override
  public int hashCode() {
    return id;
  }
}
