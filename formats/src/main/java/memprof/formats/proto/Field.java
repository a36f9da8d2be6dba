package memprof.formats.proto;

/**
 * One field of a message.
 *
 * @param typeName the message or enum, for those two types
 * @param number 0 for a field that only text files have
 * @param bulk whether it may hold weights, of which only a short run is kept
 */
public record Field(
    String name, int number, Type type, String typeName, boolean repeated, boolean bulk) {
  /** How a value is written. */
  public enum Type {
    /** Any varint integer. */
    INT,
    /** A varint integer that can't be negative. */
    UINT,
    FLOAT,
    DOUBLE,
    BOOL,
    STRING,
    BYTES,
    ENUM,
    MESSAGE,
    /** A known field of any type, whose value is dropped. */
    SKIP
  }
}
