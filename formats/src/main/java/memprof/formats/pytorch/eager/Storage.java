package memprof.formats.pytorch.eager;

import java.util.Optional;
import java.util.OptionalInt;
import memprof.core.memory.Buffer;
import memprof.core.memory.Kind;
import memprof.core.memory.Space;

/** An allocation whose lifetime is still growing. A tensor and its views share one. */
final class Storage {
  /** Stands for the last step, which is not known until the run is over. */
  static final int END = Integer.MAX_VALUE;

  final long bytes;
  final int first;
  String name;
  OptionalInt layer;
  Kind kind;
  int lastUse;
  int heldUntil;

  Storage(String name, OptionalInt layer, Kind kind, long bytes, int first) {
    this.name = name;
    this.layer = layer;
    this.kind = kind;
    this.bytes = bytes;
    this.first = first;
    this.lastUse = first;
  }

  Buffer toBuffer(int end) {
    int used = Math.min(lastUse, end);
    int last = Math.max(used, Math.min(heldUntil, end));
    return new Buffer(name, layer, kind, Space.DEVICE, bytes, first, used, last, Optional.empty());
  }
}
