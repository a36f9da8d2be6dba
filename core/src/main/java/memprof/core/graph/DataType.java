package memprof.core.graph;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import memprof.core.Bytes;

/** An element type. Elements narrower than a byte are packed. */
public enum DataType {
  FLOAT32(32),
  FLOAT64(64),
  FLOAT16(16),
  BFLOAT16(16),
  FLOAT8E4M3FN(8),
  FLOAT8E4M3FNUZ(8),
  FLOAT8E5M2(8),
  FLOAT8E5M2FNUZ(8),
  FLOAT8E8M0(8),
  FLOAT4E2M1(4),
  INT2(2),
  INT4(4),
  INT8(8),
  INT16(16),
  INT32(32),
  INT64(64),
  UINT2(2),
  UINT4(4),
  UINT8(8),
  UINT16(16),
  UINT32(32),
  UINT64(64),
  BOOL(8),
  COMPLEX64(64),
  COMPLEX128(128),
  /** A C++ string object, without the characters that it points to. */
  STRING(256);

  private final int bits;

  DataType(int bits) {
    this.bits = bits;
  }

  public static Optional<DataType> named(String label) {
    return Arrays.stream(values()).filter(t -> t.name().equalsIgnoreCase(label)).findFirst();
  }

  public int bits() {
    return bits;
  }

  public long bytes(long elements) {
    return bits >= 8
        ? Math.multiplyExact(elements, bits / 8)
        : Bytes.roundUp(elements, 8 / bits) / (8 / bits);
  }

  /** The name in reports and options. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
