package memprof.formats.proto;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The fields of one message. */
public final class MessageType {
  private final Schema schema;
  private final String name;
  private final Map<String, Field> byName = new LinkedHashMap<>();
  private final Map<Integer, Field> byNumber = new HashMap<>();

  MessageType(Schema schema, String name, List<Field> fields) {
    this.schema = schema;
    this.name = name;
    for (Field field : fields) {
      byName.put(field.name(), field);
      if (field.number() > 0) {
        byNumber.put(field.number(), field);
      }
    }
  }

  public String name() {
    return name;
  }

  public Set<String> fieldNames() {
    return Collections.unmodifiableSet(byName.keySet());
  }

  public @Nullable Field find(String fieldName) {
    return byName.get(fieldName);
  }

  @Nullable Field find(int number) {
    return byNumber.get(number);
  }

  /** A field that the code names, so that a missing one is a bug. */
  public Field field(String fieldName) {
    Field field = byName.get(fieldName);
    if (field == null) {
      throw new IllegalArgumentException(name + " has no field " + fieldName);
    }
    return field;
  }

  public MessageType typeOf(Field field) {
    return schema.message(field.typeName());
  }

  /** The numbers of an enum field's values, by name. */
  public Map<String, Integer> valuesOf(Field field) {
    return schema.enumeration(field.typeName());
  }

  /** The name of an enum field's value, if the table has that number. */
  public Optional<String> valueName(Field field, long number) {
    for (Map.Entry<String, Integer> value : valuesOf(field).entrySet()) {
      if (value.getValue() == number) {
        return Optional.of(value.getKey());
      }
    }
    return Optional.empty();
  }
}
