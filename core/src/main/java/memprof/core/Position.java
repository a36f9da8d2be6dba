package memprof.core;

import java.util.Optional;

/** A place in a file. Lines and columns count from 1; a binary file has neither. */
public record Position(String file, Optional<Point> point) {
  /** A line and a column. */
  public record Point(int line, int column) {
    public Point {
      if (line < 1 || column < 1) {
        throw new IllegalArgumentException("lines and columns count from 1");
      }
    }
  }

  public static Position of(String file) {
    return new Position(file, Optional.empty());
  }

  public static Position of(String file, int line, int column) {
    return new Position(file, Optional.of(new Point(line, column)));
  }

  /** The form that editors can follow: {@code net.prototxt:41:3}. */
  @Override
  public String toString() {
    return point.map(p -> file + ":" + p.line() + ":" + p.column()).orElse(file);
  }
}
