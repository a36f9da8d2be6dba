package memprof.formats.caffe.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.lmdbjava.ByteArrayProxy;
import org.lmdbjava.Cursor;
import org.lmdbjava.Dbi;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.LmdbException;
import org.lmdbjava.Txn;

/**
 * The only class that touches lmdbjava, so that its native library is loaded only for a net whose
 * database is on disk.
 */
final class Lmdb {
  private Lmdb() {}

  /** Takes no lock and writes nothing, so it is safe beside a running job. */
  static byte[] firstValue(Path file) throws IOException {
    long size = Files.size(file);
    if (size == 0) {
      throw new IOException("it is empty");
    }
    // The byte-array proxy needs no access to the JDK's internals. The map size replaces the
    // terabyte that Caffe's tools ask for.
    try (Env<byte[]> env =
        Env.create(ByteArrayProxy.PROXY_BA)
            .setMapSize(size)
            .open(
                file.toFile(),
                EnvFlags.MDB_RDONLY_ENV,
                EnvFlags.MDB_NOLOCK,
                EnvFlags.MDB_NOSUBDIR)) {
      // Touching a mapped page past the end of the file would kill the process.
      if (size / env.stat().pageSize <= env.info().lastPageNumber) {
        throw new IOException("the database is cut short");
      }
      Dbi<byte[]> records = env.openDbi((byte[]) null);
      try (Txn<byte[]> reading = env.txnRead();
          Cursor<byte[]> cursor = records.openCursor(reading)) {
        if (!cursor.first()) {
          throw new IOException("the database has no records");
        }
        return cursor.val();
      }
    } catch (LmdbException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
