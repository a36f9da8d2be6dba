package memprof.formats.onnx.model;

import java.util.List;
import memprof.core.InputException;
import memprof.core.Spelling;
import memprof.core.graph.DataType;
import memprof.formats.onnx.graph.Operand;

/** ONNX's element types, and how many elements of each are worth keeping for shape arithmetic. */
public final class ElementTypes {
  /** Shapes, axes and split sizes are far shorter than this. */
  public static final int MAX_KEPT_INTEGERS = 1024;

  /** Scales and thresholds are far shorter than this. */
  public static final int MAX_KEPT_REALS = 64;

  /** In the order of their codes, which start at 1. */
  private static final List<String> BY_CODE =
      List.of(
          """
          float32 uint8 int8 uint16 int16 int32 int64 string bool float16 float64 uint32 uint64
          complex64 complex128 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz
          uint4 int4 float4e2m1 float8e8m0 uint2 int2
          """
              .split("\\s+"));

  private static final List<DataType> TYPES =
      BY_CODE.stream().map(name -> DataType.named(name).orElseThrow()).toList();

  private ElementTypes() {}

  public static DataType ofCode(long code) {
    if (code < 1 || code > TYPES.size()) {
      throw new InputException("element type " + code + " is not one of ONNX's");
    }
    return TYPES.get((int) code - 1);
  }

  public static long code(DataType type) {
    return TYPES.indexOf(type) + 1L;
  }

  public static DataType ofName(String name) {
    return DataType.named(name)
        .orElseThrow(
            () ->
                new InputException(
                    "'" + name + "' is not an element type" + Spelling.suggestion(name, BY_CODE)));
  }

  /** Whether its elements are kept as whole numbers. */
  public static boolean isInteger(DataType type) {
    return switch (type) {
      case BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64 -> true;
      default -> false;
    };
  }

  /** Whether the elements of such a tensor are kept, when they are known. */
  public static boolean isKept(Operand tensor) {
    long elements = tensor.shape().elements();
    return tensor.items().isEmpty()
        && switch (tensor.type()) {
          case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 -> elements <= MAX_KEPT_REALS;
          case INT32, INT64, BOOL -> elements <= MAX_KEPT_INTEGERS;
          default -> isInteger(tensor.type()) && elements <= MAX_KEPT_REALS;
        };
  }
}
