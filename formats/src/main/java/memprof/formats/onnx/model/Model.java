package memprof.formats.onnx.model;

import java.util.List;
import memprof.core.Note;

/**
 * A parsed file.
 *
 * @param notes what was assumed in reading it
 */
public record Model(GraphDef graph, String producer, List<Note> notes) {
  /** The oldest and the newest version of ONNX's own operators that have rules. */
  public static final int OLDEST_OPSET = 7;

  public static final int NEWEST_OPSET = 27;

  public Model {
    notes = List.copyOf(notes);
  }
}
