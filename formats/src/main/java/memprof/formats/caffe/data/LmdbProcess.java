package memprof.formats.caffe.data;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import memprof.core.InputException;
import memprof.core.graph.Shape;

/**
 * Reads a database's first record in a JVM of its own. LMDB's native library trusts its pages, so a
 * corrupt database crashes whichever process opens it.
 */
final class LmdbProcess {
  private static final int TIMEOUT_SECONDS = 60;
  private static final String SHAPE = "memprof-shape ";
  private static final String FAULT = "memprof-fault ";

  private LmdbProcess() {}

  /** The child: prints one line, with the shape or the reason that there is none. */
  public static void main(String[] args) {
    try {
      System.out.println(SHAPE + Datum.shape(Lmdb.firstValue(Path.of(args[0]))));
    } catch (IOException | InputException e) {
      System.out.println(FAULT + e.getMessage());
    } catch (LinkageError e) {
      System.out.println(FAULT + "LMDB's native library does not load on this machine");
    }
  }

  static Shape firstShape(Path file) throws IOException {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+SuppressFatalErrorMessage",
                "-XX:-CreateCoredumpOnCrash",
                "-cp",
                classPath(),
                LmdbProcess.class.getName(),
                file.toAbsolutePath().toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      if (!child.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        throw new IOException("the database did not open within " + TIMEOUT_SECONDS + " seconds");
      }
      return shapeIn(new String(child.getInputStream().readAllBytes(), Charset.defaultCharset()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("reading was interrupted", e);
    } finally {
      child.destroyForcibly();
    }
  }

  private static Shape shapeIn(String answer) throws IOException {
    for (String line : answer.lines().toList()) {
      if (line.startsWith(SHAPE)) {
        return Shape.of(
            Arrays.stream(line.substring(SHAPE.length()).split("x", -1))
                .map(Long::valueOf)
                .toList());
      }
      if (line.startsWith(FAULT)) {
        throw new IOException(line.substring(FAULT.length()));
      }
    }
    throw new IOException("the database is corrupt");
  }

  /** A program that embeds memprof may have loaded its jar from outside the class path. */
  private static String classPath() throws IOException {
    CodeSource own = LmdbProcess.class.getProtectionDomain().getCodeSource();
    String inherited = System.getProperty("java.class.path");
    try {
      return own == null
          ? inherited
          : Path.of(own.getLocation().toURI()) + File.pathSeparator + inherited;
    } catch (URISyntaxException e) {
      throw new IOException("memprof can't find its own jar", e);
    }
  }
}
