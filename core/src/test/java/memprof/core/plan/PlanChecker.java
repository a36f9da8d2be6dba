package memprof.core.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import memprof.core.memory.Buffer;

/** Checks a plan against a run by brute force, with none of the planners' code. */
final class PlanChecker {
  private final RandomRun run;
  private final Plan plan;
  private final List<String> faults = new ArrayList<>();

  private PlanChecker(RandomRun run, Plan plan) {
    this.run = run;
    this.plan = plan;
  }

  static List<String> faults(RandomRun run, Plan plan) {
    PlanChecker checker = new PlanChecker(run, plan);
    checker.everyTouchFindsItsValue();
    checker.noLiveBuffersOverlap();
    checker.peakIsWhatItHolds();
    if (plan.detail() instanceof Plan.Frees frees) {
      checker.freesAreSafe(frees.frees());
    }
    return checker.faults;
  }

  private void everyTouchFindsItsValue() {
    run.touches.forEach(
        (name, touched) -> {
          Set<Integer> needed = new TreeSet<>(touched);
          if (run.stays(name)) {
            needed.add(run.steps.size() - 1);
          }
          for (int step : needed) {
            Optional<Buffer> held = live(name, step);
            if (held.isEmpty() || held.get().bytes() != run.bytes.get(name)) {
              faults.add(name + " is not held at step " + step);
            } else if (held.get().first() > touched.first()
                && !canRecompute(name, held.get().first())) {
              faults.add(name + " is lost before step " + step);
            }
          }
        });
  }

  /** Each source must be a checkpoint, or be recomputed in the same step with room to exist. */
  private boolean canRecompute(String name, int step) {
    if (plan.planner() != Planner.RECOMPUTE || !run.sources.containsKey(name)) {
      return false;
    }
    long passing = live("values in passing", step).map(Buffer::bytes).orElse(0L);
    for (String source : run.sources.get(name)) {
      Optional<Buffer> held = live(source, step);
      boolean kept = held.isPresent() && held.get().first() < step;
      if (!kept
          && !((held.isPresent() || passing >= run.bytes.get(source))
              && canRecompute(source, step))) {
        return false;
      }
    }
    return true;
  }

  private Optional<Buffer> live(String name, int step) {
    return plan.buffers().stream()
        .filter(
            buffer -> buffer.name().equals(name) && buffer.first() <= step && step <= buffer.last())
        .max(Comparator.comparingLong(Buffer::bytes));
  }

  private void noLiveBuffersOverlap() {
    List<Buffer> placed =
        plan.buffers().stream().filter(buffer -> buffer.slot().isPresent()).toList();
    for (int i = 0; i < placed.size(); i++) {
      for (Buffer b : placed.subList(0, i)) {
        Buffer a = placed.get(i);
        Buffer.Slot p = a.slot().get();
        Buffer.Slot q = b.slot().get();
        if (p.pool().equals(q.pool())
            && a.first() <= b.last()
            && b.first() <= a.last()
            && p.offset() < q.offset() + b.bytes()
            && q.offset() < p.offset() + a.bytes()) {
          faults.add(a.name() + " overlaps " + b.name());
        }
      }
    }
  }

  private void peakIsWhatItHolds() {
    Map<String, Long> pools = new HashMap<>();
    long[] loose = new long[run.steps.size()];
    for (Buffer buffer : plan.buffers()) {
      buffer
          .slot()
          .ifPresent(slot -> pools.merge(slot.pool(), slot.offset() + buffer.bytes(), Math::max));
      for (int step = buffer.first(); step <= buffer.last() && buffer.slot().isEmpty(); step++) {
        loose[step] += buffer.bytes();
      }
    }
    long held =
        Arrays.stream(loose).max().orElseThrow()
            + pools.values().stream().mapToLong(Long::longValue).sum();
    if (held != plan.peakBytes()
        || plan.buffers().stream()
            .anyMatch(buffer -> buffer.slot().filter(slot -> slot.offset() < 0).isPresent())) {
      faults.add("it holds " + held + ", not " + plan.peakBytes());
    }
  }

  private void freesAreSafe(List<Plan.Free> frees) {
    Set<String> freed = new HashSet<>();
    for (Plan.Free free : frees) {
      if (!freed.add(free.name())) {
        faults.add(free.name() + " is freed twice");
      }
      if (run.stays(free.name())
          || run.steps.indexOf(free.after()) < run.touches.get(free.name()).last()) {
        faults.add(free.name() + " is freed early");
      }
    }
  }
}
