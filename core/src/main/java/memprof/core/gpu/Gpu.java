package memprof.core.gpu;

import java.util.List;
import memprof.core.InputException;
import memprof.core.Note;
import memprof.core.memory.Overhead;

/**
 * A card.
 *
 * @param name empty where only a size was given
 * @param capacity the total that nvidia-smi shows, or the size that the user typed
 * @param reserve the part of that total which no process can allocate
 */
public record Gpu(
    String name,
    Architecture architecture,
    long capacity,
    Overhead.Item reserve,
    List<Note> notes) {
  public Gpu {
    notes = List.copyOf(notes);
    if (capacity <= 0) {
      throw new InputException("a GPU needs more than 0 bytes");
    }
  }
}
