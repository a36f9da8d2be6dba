package memprof.cli;

/** The exit codes. Over several nets the highest wins. */
final class ExitCode {
  static final int OK = 0;
  static final int DOES_NOT_FIT = 1;
  static final int BAD_INPUT = 2;
  static final int FAILED = 3;

  private ExitCode() {}
}
