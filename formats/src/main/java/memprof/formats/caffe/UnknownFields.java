package memprof.formats.caffe;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import memprof.core.InputException;
import memprof.core.Note;
import memprof.core.Spelling;
import memprof.core.Words;
import memprof.formats.proto.UnknownField;

/** Tells a fork's extra field, which is noted, from a typo, which would give a wrong figure. */
final class UnknownFields {
  private final Set<String> ignored = new LinkedHashSet<>();

  void judge(UnknownField field) {
    Optional<String> meant = Spelling.nearest(field.name(), field.owner().fieldNames());
    if (meant.isPresent()) {
      throw new InputException(
          field.position(),
          "unknown field '" + field.name() + "'; did you mean '" + meant.get() + "'?");
    }
    ignored.add(field.name());
  }

  Optional<Note> note() {
    return ignored.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Note.warning(
                "Fields that memprof does not know are taken to change no size: "
                    + Words.someOf(ignored)
                    + "."));
  }
}
