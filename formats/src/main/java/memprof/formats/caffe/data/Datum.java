package memprof.formats.caffe.data;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import memprof.core.graph.Shape;

/** Reads the shape of one record: Caffe's {@code Datum}, or the one in SSD's wrapper for it. */
final class Datum {
  private static final int CHANNELS = 1 << 3;
  private static final int HEIGHT = 2 << 3;
  private static final int WIDTH = 3 << 3;
  private static final int DATA = 4 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int ENCODED = 7 << 3;
  private static final int WRAPPED_DATUM = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;

  private Datum() {}

  static Shape shape(byte[] record) throws IOException {
    try {
      CodedInputStream in = CodedInputStream.newInstance(record);
      if (record.length > 0 && record[0] == WRAPPED_DATUM) {
        in.readTag();
        in.pushLimit(in.readRawVarint32());
      }
      return shape(in);
    } catch (InvalidProtocolBufferException e) {
      throw new IOException("it is not a Caffe Datum", e);
    }
  }

  private static Shape shape(CodedInputStream in) throws IOException {
    long[] dims = new long[3];
    ByteString data = ByteString.EMPTY;
    boolean encoded = false;
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      switch (tag) {
        case CHANNELS -> dims[0] = in.readInt32();
        case HEIGHT -> dims[1] = in.readInt32();
        case WIDTH -> dims[2] = in.readInt32();
        case DATA -> data = in.readBytes();
        case ENCODED -> encoded = in.readBool();
        default -> in.skipField(tag);
      }
    }
    return encoded ? ImageHeader.shape(data.newInput()) : Shape.of(dims);
  }
}
