package memprof.formats.caffe2;

import java.util.EnumSet;
import java.util.List;
import memprof.core.Bytes;
import memprof.core.gpu.Architecture;
import memprof.core.memory.Buffer;
import memprof.core.memory.Overhead;

/** What CUDA itself takes beside Caffe2's blobs. */
final class CudaOverhead {
  private static final long PAGE = 2 * Bytes.MIB;

  private CudaOverhead() {}

  /** Caffe2 loads the same kernels as the PyTorch of its day, whose readings these are. */
  static Overhead.Item context(Architecture architecture) {
    boolean old =
        EnumSet.of(Architecture.KEPLER, Architecture.MAXWELL, Architecture.PASCAL)
            .contains(architecture);
    return new Overhead.Item(
        "CUDA context",
        300 * Bytes.MIB,
        (old ? 750 : 1400) * Bytes.MIB,
        (old ? 1000 : 1700) * Bytes.MIB,
        "kernels and handles, as read for PyTorch 1.x");
  }

  /**
   * Without a memory pool each blob is one cudaMalloc, which rounds those over 1 MiB up to pages.
   */
  static Overhead.Item rounding(List<Buffer> buffers) {
    long bytes = PAGE;
    for (Buffer buffer : buffers) {
      bytes +=
          Bytes.roundUp(buffer.bytes(), buffer.bytes() > Bytes.MIB ? PAGE : 512) - buffer.bytes();
    }
    return new Overhead.Item("Allocation rounding", 0, bytes, bytes, "to 2 MiB pages");
  }
}
