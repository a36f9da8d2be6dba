package memprof.formats.pytorch;

import static memprof.core.Bytes.MIB;

import java.util.List;
import java.util.Map;
import memprof.core.gpu.Architecture;
import memprof.core.memory.Buffer;
import memprof.core.memory.Footprint;
import memprof.core.memory.Overhead;

/**
 * What PyTorch takes on a GPU beside its tensors. docs/pytorch.md has the readings behind it.
 *
 * @param workspace how far the kernels' workspaces lift the peak
 * @param largest the largest single request of a step
 */
record CudaOverhead(long tensors, long workspace, long largest, boolean training) {
  /** Two of the 20 MiB segments from which requests of 1 to 10 MiB are cut, and a few of 2 MiB. */
  private static final long SEGMENTS = 64 * MIB;

  private static final int FRAGMENTED_PERCENT = 15;
  private static final int CACHED_PERCENT = 75;

  /** A workspace counts only by as much as its step then stands above the peak of the tensors. */
  static CudaOverhead of(Footprint footprint, Map<Integer, Long> workspaces, boolean training) {
    long[] change = new long[footprint.steps().size() + 1];
    long largest = 0;
    for (Buffer buffer : footprint.buffers()) {
      change[buffer.first()] = Math.addExact(change[buffer.first()], buffer.bytes());
      change[buffer.last() + 1] = Math.subtractExact(change[buffer.last() + 1], buffer.bytes());
      largest = Math.max(largest, buffer.first() == 0 ? 0 : buffer.bytes());
    }
    long live = 0;
    long tensors = 0;
    long withWorkspace = 0;
    for (int step = 0; step < change.length; step++) {
      live = Math.addExact(live, change[step]);
      tensors = Math.max(tensors, live);
      withWorkspace =
          Math.max(withWorkspace, Math.addExact(live, workspaces.getOrDefault(step, 0L)));
    }
    return new CudaOverhead(tensors, withWorkspace - tensors, largest, training);
  }

  List<Overhead.Item> items(Architecture architecture) {
    return List.of(context(), cublas(architecture), workspaces(), allocator());
  }

  private static Overhead.Item context() {
    return new Overhead.Item(
        "CUDA context",
        300 * MIB,
        800 * MIB,
        1700 * MIB,
        "with the kernels that a step loads; twice as much before CUDA 11.7");
  }

  /** One for the main thread and one for autograd's: aten/src/ATen/cuda/CublasHandlePool.cpp. */
  private Overhead.Item cublas(Architecture architecture) {
    long each =
        switch (architecture) {
          case HOPPER, BLACKWELL, CDNA, UNKNOWN -> 33 * MIB;
          default -> 9 * MIB + MIB / 8;
        };
    return Overhead.Item.exactly(
        "cuBLAS workspace",
        training ? 2 * each : each,
        "one for each thread; CUBLAS_WORKSPACE_CONFIG sets it");
  }

  private Overhead.Item workspaces() {
    return new Overhead.Item(
        "cuDNN and kernel workspace",
        0,
        workspace,
        Math.addExact(workspace, Math.multiplyExact(2, largest)),
        "what it adds to the peak; cudnn.benchmark may take more");
  }

  private Overhead.Item allocator() {
    long percent = Math.addExact(tensors, workspace) / 100;
    long fixed = Math.addExact(SEGMENTS, largest);
    return new Overhead.Item(
        "Caching allocator",
        0,
        Math.addExact(fixed, percent * FRAGMENTED_PERCENT),
        Math.addExact(fixed, percent * CACHED_PERCENT),
        "gaps that it can't give back; less with PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True");
  }
}
