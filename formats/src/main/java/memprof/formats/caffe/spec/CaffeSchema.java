package memprof.formats.caffe.spec;

import memprof.core.Position;
import memprof.formats.proto.Message;
import memprof.formats.proto.MessageType;
import memprof.formats.proto.Schema;

/** The fields of Caffe's messages. */
public final class CaffeSchema {
  private static final Schema SCHEMA = Schema.load(CaffeSchema.class, "bvlc.fields");

  private CaffeSchema() {}

  public static MessageType type(String name) {
    return SCHEMA.message(name);
  }

  public static Message.Builder builder(String type, Position position) {
    return new Message.Builder(type(type), position);
  }
}
