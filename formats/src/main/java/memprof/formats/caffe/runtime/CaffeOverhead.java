package memprof.formats.caffe.runtime;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import memprof.core.Bytes;
import memprof.core.Words;
import memprof.core.gpu.Architecture;
import memprof.core.memory.Buffer;
import memprof.core.memory.Footprint;
import memprof.core.memory.Overhead;
import memprof.core.memory.Space;

/**
 * Estimates what a Caffe process needs beside its blobs. docs/overhead.md gives each figure's
 * source.
 */
final class CaffeOverhead {
  private static final long MIB = Bytes.MIB;
  private static final long ALIGNMENT = 512;
  private static final long PAGE = 2 * MIB;

  private CaffeOverhead() {}

  static List<Overhead.Item> onCpu() {
    return List.of(
        new Overhead.Item(
            "Process and libraries",
            40 * MIB,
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
    items.add(rounding(footprint));
    return items;
  }

  private static Overhead.Item context(Architecture architecture) {
    return switch (architecture) {
      case KEPLER, MAXWELL, PASCAL -> context(200, 400, 750);
      case VOLTA, TURING -> context(300, 800, 1350);
      case AMPERE, ADA, HOPPER, BLACKWELL, CDNA -> context(400, 1200, 1700);
      case UNKNOWN -> context(200, 800, 1700);
    };
  }

  private static Overhead.Item context(long low, long likely, long high) {
    return new Overhead.Item(
        "CUDA context",
        low * MIB,
        likely * MIB,
        high * MIB,
        "with library kernels; larger on newer cards");
  }

  private static Overhead.Item handles(Architecture architecture, long count) {
    long each =
        EnumSet.range(Architecture.KEPLER, Architecture.PASCAL).contains(architecture)
            ? MIB / 2
            : MIB;
    return new Overhead.Item(
        "cuDNN handles",
        count * MIB / 4,
        count * each,
        count * 2 * each,
        Words.count(count, "handle"));
  }

  /**
   * Caffe calls cudaMalloc for each array. Those over half a page get whole pages; the rest share
   * pages.
   */
  private static Overhead.Item rounding(Footprint footprint) {
    long waste = PAGE;
    long packingWaste = 0;
    for (Buffer buffer : footprint.buffersIn(Space.DEVICE)) {
      long bytes = buffer.bytes();
      if (bytes > PAGE / 2) {
        waste += Bytes.roundUp(bytes, PAGE) - bytes;
      } else {
        waste += Bytes.roundUp(bytes, ALIGNMENT) - bytes;
        // At worst a page is left a third empty.
        packingWaste += bytes / 2;
      }
    }
    return new Overhead.Item(
        "Allocation rounding",
        waste / 2,
        waste + packingWaste,
        waste + packingWaste,
        "to 2 MiB pages");
  }
}
