package memprof.formats.caffe.runtime;

import java.util.ArrayList;
import java.util.List;
import memprof.core.Bytes;
import memprof.core.Words;
import memprof.core.gpu.Architecture;
import memprof.core.gpu.CudaMalloc;
import memprof.core.memory.Footprint;
import memprof.core.memory.Overhead;
import memprof.core.memory.Space;

/**
 * Estimates what a Caffe process needs beside its blobs. docs/figures.md gives each figure's
 * source.
 */
final class CaffeOverhead {
  private static final long MIB = Bytes.MIB;

  private CaffeOverhead() {}

  static List<Overhead.Item> onCpu() {
    return List.of(
        new Overhead.Item(
            "Process and libraries",
            20 * MIB,
            200 * MIB,
            500 * MIB,
            "more with a memory-mapped data set"));
  }

  static List<Overhead.Item> onGpu(Architecture architecture, Cudnn cudnn, Footprint footprint) {
    List<Overhead.Item> items = new ArrayList<>();
    items.add(context(architecture));
    if (cudnn.workspace().bytes() > 0) {
      items.add(cudnn.workspace());
    }
    if (cudnn.handles() > 0) {
      items.add(handles(architecture, cudnn.handles()));
    }
    items.add(CudaMalloc.rounding(footprint.buffersIn(Space.DEVICE)));
    return items;
  }

  private static Overhead.Item context(Architecture architecture) {
    return switch (architecture) {
      case KEPLER, MAXWELL, PASCAL -> context(200, 400, 750);
      case VOLTA, TURING -> context(300, 800, 1350);
      case AMPERE, ADA, HOPPER, BLACKWELL, CDNA -> context(400, 1200, 1700);
      case UNKNOWN -> context(200, 1200, 1700);
    };
  }

  private static Overhead.Item context(long low, long likely, long high) {
    return new Overhead.Item(
        "CUDA context",
        low * MIB,
        likely * MIB,
        high * MIB,
        "with library kernels; less on older cards");
  }

  private static Overhead.Item handles(Architecture architecture, long count) {
    long each = architecture.isBeforeVolta() ? MIB / 2 : MIB;
    return new Overhead.Item(
        "cuDNN handles",
        count * MIB / 4,
        count * each,
        count * 2 * each,
        Words.count(count, "handle"));
  }
}
