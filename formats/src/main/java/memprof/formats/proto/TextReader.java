package memprof.formats.proto;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import memprof.core.InputException;
import memprof.core.Position;
import org.jspecify.annotations.Nullable;

/**
 * Parses protobuf's text format. Unlike protobuf-java's parser it keeps every value's place, and
 * hands unknown fields to the caller, since every fork of a framework has some.
 */
public final class TextReader {
  /** Protobuf's own limit on nesting. */
  static final int MAX_DEPTH = 100;

  /**
   * The fields that hold a net's layers. Once one is seen, the rest can't change what a file is.
   */
  private static final Set<String> DECISIVE = Set.of("layer", "layers", "op", "graph");

  private static final int REMEMBERED_STRINGS = 4096;

  private final Tokenizer tokens;
  private final Consumer<UnknownField> onUnknown;
  private final ValueBudget budget;
  private final Map<String, String> seenStrings = new HashMap<>();

  private TextReader(Tokenizer tokens, Consumer<UnknownField> onUnknown, ValueBudget budget) {
    this.budget = budget;
    this.tokens = tokens;
    this.onUnknown = onUnknown;
  }

  public static Message read(
      String file, String text, MessageType type, Consumer<UnknownField> onUnknown) {
    return ValueBudget.read(
        budget ->
            new TextReader(new Tokenizer(file, text), onUnknown, budget)
                .root(type, Position.of(file)));
  }

  private Message root(MessageType type, Position place) {
    Message.Builder root = new Message.Builder(type, place, budget);
    while (tokens.type() != Tokenizer.Type.END) {
      field(type, root, 0);
    }
    return root.build();
  }

  /** The names of the top-level fields, as far as the text is valid. Tells formats apart. */
  public static Set<String> topLevelFields(String text) {
    Set<String> names = new LinkedHashSet<>();
    try {
      TextReader reader = new TextReader(new Tokenizer("", text), unknown -> {}, new ValueBudget());
      while (reader.tokens.type() != Tokenizer.Type.END) {
        String name = reader.fieldName();
        if (reader.tokens.at(':') || reader.atMessage()) {
          names.add(name);
        }
        if (names.contains(name) && DECISIVE.contains(name)) {
          break;
        }
        reader.values(null, null, null, reader.tokens.position(), 0);
      }
      return names;
    } catch (InputException e) {
      return names;
    }
  }

  /** Reads one field. Without an owner it is only checked for syntax. */
  private void field(@Nullable MessageType owner, Message.@Nullable Builder into, int depth) {
    Position place = tokens.position();
    String name = fieldName();
    Field field = owner == null ? null : owner.find(name);
    if (owner != null && field == null) {
      budget.report(new UnknownField(owner, name, place), onUnknown);
    }
    if (field != null && field.type() == Field.Type.SKIP) {
      field = null;
    }
    if (field != null && into != null && !field.repeated() && into.has(field)) {
      throw new InputException(place, "'" + name + "' is given twice, but takes one value");
    }
    values(owner, field, into, place, depth);
  }

  private String fieldName() {
    if (tokens.take('[')) {
      StringBuilder extension = new StringBuilder("[");
      for (; tokens.type() == Tokenizer.Type.WORD || tokens.at('/'); tokens.advance()) {
        extension.append(tokens.token());
      }
      require(']');
      return extension.append(']').toString();
    }
    if (tokens.type() != Tokenizer.Type.WORD) {
      throw tokens.expected(
          tokens.at('/') ? "a field name (a comment starts with #)" : "a field name");
    }
    String name = tokens.token();
    tokens.advance();
    return name;
  }

  private void values(
      @Nullable MessageType owner,
      @Nullable Field field,
      Message.@Nullable Builder into,
      Position place,
      int depth) {
    boolean colon = tokens.take(':');
    if (!colon && !atMessage() && !tokens.at('[')) {
      throw tokens.expected("':' or '{'");
    }
    if (tokens.at('[') && field != null && !field.repeated()) {
      throw new InputException(place, "'" + field.name() + "' takes one value, not a list");
    }
    if (!tokens.take('[')) {
      value(owner, field, into, place, depth);
    } else if (!tokens.take(']')) {
      do {
        value(owner, field, into, atMessage() ? tokens.position() : place, depth);
      } while (tokens.take(','));
      require(']');
    }
    if (tokens.at(';') || tokens.at(',')) {
      tokens.advance();
    }
  }

  private void value(
      @Nullable MessageType owner,
      @Nullable Field field,
      Message.@Nullable Builder into,
      Position place,
      int depth) {
    if (owner == null || field == null || into == null) {
      skipValue(place, depth);
      return;
    }
    Object value;
    if (field.type() == Field.Type.MESSAGE) {
      MessageType type = owner.typeOf(field);
      Message.Builder inner = new Message.Builder(type, place, budget);
      body(type, inner, place, depth + 1);
      value = inner.build();
    } else {
      value = TextScalars.read(tokens, owner, field);
      if (value instanceof String text) {
        value = deduplicate(text);
      }
    }
    Position.Point point = place.point().orElseThrow();
    into.add(field, value, point.line(), point.column());
  }

  /** Types and blob names recur within a few lines, so a short memory finds most repeats. */
  private String deduplicate(String text) {
    if (seenStrings.size() == REMEMBERED_STRINGS) {
      seenStrings.clear();
    }
    String earlier = seenStrings.putIfAbsent(text, text);
    return earlier == null ? text : earlier;
  }

  private void skipValue(Position place, int depth) {
    if (atMessage()) {
      body(null, null, place, depth + 1);
    } else if (tokens.type() == Tokenizer.Type.STRING) {
      while (tokens.type() == Tokenizer.Type.STRING) {
        tokens.advance();
      }
    } else {
      if (tokens.at('-')) {
        tokens.advance();
      }
      if (tokens.type() != Tokenizer.Type.WORD) {
        throw tokens.expected("a value");
      }
      tokens.advance();
    }
  }

  private void body(
      @Nullable MessageType type, Message.@Nullable Builder into, Position place, int depth) {
    if (depth > MAX_DEPTH) {
      throw new InputException(place, "messages nest more than " + MAX_DEPTH + " deep");
    }
    if (!atMessage()) {
      throw tokens.expected("'{'");
    }
    char closing = tokens.at('{') ? '}' : '>';
    tokens.advance();
    while (!tokens.take(closing)) {
      if (tokens.type() == Tokenizer.Type.END) {
        throw new InputException(
            place,
            "this block has no closing '"
                + closing
                + "': one is missing, or the file is cut short");
      }
      field(type, into, depth);
    }
  }

  private boolean atMessage() {
    return tokens.at('{') || tokens.at('<');
  }

  private void require(char symbol) {
    if (!tokens.take(symbol)) {
      throw tokens.expected("'" + symbol + "'");
    }
  }
}
