package memprof.formats.caffe.data;

import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;
import memprof.core.graph.Shape;

/** Reads an image's channels, height and width, without decoding its pixels. */
final class ImageHeader {
  private static final int COLOUR = 3;

  private ImageHeader() {}

  static Shape shape(InputStream image) throws IOException {
    try (ImageInputStream in = new MemoryCacheImageInputStream(image)) {
      Iterator<ImageReader> readers = ImageIO.getImageReaders(in);
      if (!readers.hasNext()) {
        throw new IOException("it is not a JPEG, PNG, BMP, GIF or TIFF image");
      }
      ImageReader reader = readers.next();
      try {
        reader.setInput(in, true, true);
        ImageTypeSpecifier type = reader.getRawImageType(0);
        return Shape.of(
            type == null ? COLOUR : channels(type), reader.getHeight(0), reader.getWidth(0));
      } finally {
        reader.dispose();
      }
    } catch (RuntimeException e) {
      // The JDK's decoders answer some damaged headers with unchecked exceptions.
      throw new IOException("the image is damaged", e);
    } catch (LinkageError e) {
      throw new IOException("this Java runtime can't read images", e);
    }
  }

  /** A palette's colours count, not its one index. */
  private static int channels(ImageTypeSpecifier type) {
    return type.getColorModel().getNumComponents();
  }
}
