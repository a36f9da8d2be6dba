package memprof.formats.caffe;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import memprof.core.InputException;
import memprof.core.Note;
import memprof.core.Position;
import memprof.formats.Source;
import memprof.formats.caffe.spec.CaffeSchema;
import memprof.formats.caffe.spec.NetSpec;
import memprof.formats.caffe.spec.SolverSpec;
import memprof.formats.proto.Message;
import memprof.formats.proto.TextReader;
import memprof.formats.proto.UnknownField;

/** Reads a net, or a solver and the nets that it names, and keeps the notes that reading leaves. */
final class CaffeFiles {
  private static final Set<String> NET_FIELDS =
      Set.of("layer", "layers", "input", "input_dim", "input_shape", "force_backward", "state");
  private static final Set<String> SOLVER_FIELDS =
      Set.of(
          "net",
          "net_param",
          "train_net",
          "train_net_param",
          "test_net",
          "test_net_param",
          "test_iter",
          "base_lr",
          "lr_policy",
          "max_iter");

  /** Lets a net with an early syntax error reach the parser, which can name the place. */
  private static final Pattern LAYER_BLOCK =
      Pattern.compile("(?m)^[ \\t]{0,8}layers?[ \\t:]{0,8}\\{");

  private final UnknownFields unknown = new UnknownFields();
  private final List<Note> notes = new ArrayList<>();

  static boolean isNet(Source source) {
    String head = source.headText();
    return LAYER_BLOCK.matcher(head).find()
        || !Collections.disjoint(TextReader.topLevelFields(head), NET_FIELDS);
  }

  static boolean isSolver(Source source) {
    return !Collections.disjoint(TextReader.topLevelFields(source.headText()), SOLVER_FIELDS);
  }

  NetSpec net(Source source) {
    return new NetSpec(parse(source, "Net"));
  }

  SolverSpec solver(Source source) {
    return SolverSpec.of(parse(source, "Solver"), (path, place) -> namedNet(source, path, place));
  }

  List<Note> notes() {
    return Stream.concat(notes.stream(), unknown.note().stream()).toList();
  }

  private Message parse(Source source, String type) {
    List<UnknownField> found = new ArrayList<>();
    Message message =
        TextReader.read(source.name(), source.text(), CaffeSchema.type(type), found::add);
    // Judged after parsing, since a missing brace also makes known fields look unknown.
    found.forEach(unknown::judge);
    return message;
  }

  private NetSpec namedNet(Source solver, String written, Position place) {
    Path path =
        NearbyFiles.find(solver, written)
            .filter(Files::isRegularFile)
            .orElseThrow(
                () ->
                    new InputException(
                        place,
                        "the net '"
                            + written
                            + "' is not in the solver's folder, a folder above it, or the working folder;"
                            + " correct the path, or profile the net itself"));
    Source source = Source.ofNet(path);
    if (isSolver(source)) {
      throw new InputException(
          place, "'" + written + "' is a solver, not a net; name the file that holds the layers");
    }
    notes.add(Note.assumption("The solver's net is read from " + path + "."));
    return net(source);
  }
}
