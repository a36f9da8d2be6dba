package memprof.core.plan;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import memprof.core.memory.Buffer;
import memprof.core.memory.Kind;

/**
 * Frees each buffer after its last use, as {@code release_blobs_when_used} in Caffe2's memonger
 * does. Inputs, results and kept blobs stay.
 */
final class Release {
  private Release() {}

  static Plan plan(Workload workload) {
    int end = workload.steps().size() - 1;
    // Of what is in use in the run's last step, only the last layer's inputs are done with.
    Set<String> readLast = workload.inputsOfLastLayer();
    Stream<Buffer> scratch =
        workload.rest().stream()
            .filter(
                buffer -> buffer.kind() == Kind.TEMPORARIES && buffer.lastUse() < buffer.last());
    List<Plan.Free> frees =
        Stream.concat(workload.buffers().stream(), scratch)
            .filter(
                buffer ->
                    !workload.stays(buffer)
                        && (buffer.lastUse() < end || readLast.contains(buffer.name()))
                        && buffer.bytes() > 0)
            .sorted(Comparator.comparingInt(Buffer::lastUse))
            .map(
                buffer ->
                    new Plan.Free(
                        buffer.name(), buffer.bytes(), workload.steps().get(buffer.lastUse())))
            .toList();
    return workload.plan(Planner.RELEASE, workload.released(), new Plan.Frees(frees));
  }
}
