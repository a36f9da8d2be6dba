package memprof.formats.onnx.model;

import java.util.OptionalLong;

/** One axis as a file declares it: a size, a symbol, or neither. */
public record Dim(OptionalLong size, String symbol) {
  public static final Dim UNKNOWN = named("");

  public static Dim of(long size) {
    return new Dim(OptionalLong.of(size), "");
  }

  public static Dim named(String symbol) {
    return new Dim(OptionalLong.empty(), symbol);
  }

  public boolean isUnknown() {
    return size.isEmpty() && symbol.isEmpty();
  }

  public boolean is(long wanted) {
    return size.isPresent() && size.getAsLong() == wanted;
  }
}
