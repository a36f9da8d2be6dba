package memprof.core.graph;

/**
 * A value that a layer reads or writes.
 *
 * @param storage equal for tensors of one network that share memory, as a view or an in-place
 *     output does with its input
 */
public record Tensor(String name, DataType type, Shape shape, int storage, Role role) {
  /** Which figures a tensor counts in. */
  public enum Role {
    /** Fed from outside. Counts in the naive and corrected figures. */
    INPUT,
    /** Computed from an input. Counts in the naive and corrected figures. */
    ACTIVATION,
    /** A weight. As a layer's output it counts in the naive figure only. */
    PARAMETER,
    /** Depends on no input. Counts in neither. */
    CONSTANT
  }

  public long bytes() {
    return type.bytes(shape.elements());
  }
}
