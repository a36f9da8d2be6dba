package memprof.formats.onnx.ops;

/** An output's size follows from elements that are not known before the net runs. */
public final class UnknownSize extends RuntimeException {
  private final int slot;

  UnknownSize(int slot) {
    super(null, null, false, false);
    this.slot = slot;
  }

  /** The input whose elements were needed. */
  public int slot() {
    return slot;
  }
}
