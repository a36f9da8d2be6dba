package memprof.core.plan;

import java.util.Comparator;
import java.util.List;
import memprof.core.memory.Buffer;

/**
 * Frees each buffer after its last use, as {@code release_blobs_when_used} in Caffe2's memonger
 * does. Inputs, results and kept blobs stay.
 */
final class Release {
  private Release() {}

  static Plan plan(Workload workload) {
    int end = workload.steps().size() - 1;
    List<Plan.Free> frees =
        workload.buffers().stream()
            .filter(
                buffer -> !workload.stays(buffer) && buffer.lastUse() < end && buffer.bytes() > 0)
            .sorted(Comparator.comparingInt(Buffer::lastUse))
            .map(
                buffer ->
                    new Plan.Free(
                        buffer.name(), buffer.bytes(), workload.steps().get(buffer.lastUse())))
            .toList();
    return workload.plan(Planner.RELEASE, workload.released(), new Plan.Frees(frees));
  }
}
