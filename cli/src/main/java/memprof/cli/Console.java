package memprof.cli;

import java.io.PrintWriter;
import memprof.core.InputException;
import memprof.core.Spelling;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Where one run writes, and how a fault becomes a message and an exit code. */
record Console(PrintWriter out, PrintWriter err, Terminal terminal) {
  int report(Throwable fault) {
    if (fault instanceof InputException input) {
      printError(input.position().map(place -> place + ": ").orElse("memprof: ") + input.detail());
      return ExitCode.BAD_INPUT;
    }
    if (fault instanceof OutOfMemoryError) {
      printError("memprof: ran out of Java heap; raise it with JAVA_TOOL_OPTIONS=-Xmx4g");
      return ExitCode.FAILED;
    }
    StackTraceElement[] trace = fault.getStackTrace();
    printError(
        "memprof: internal error; please report it with the file and the command line: "
            + fault
            + (trace.length == 0 ? "" : " in " + trace[0]));
    return ExitCode.FAILED;
  }

  int reportUsage(ParameterException fault) {
    String message = String.valueOf(fault.getMessage());
    if (fault instanceof UnmatchedArgumentException unmatched && unmatched.isUnknownOption()) {
      String option = unmatched.getUnmatched().get(0).split("=", -1)[0];
      message =
          "unknown option '"
              + option
              + "'"
              + Spelling.suggestion(
                  option, fault.getCommandLine().getCommandSpec().optionsMap().keySet());
    }
    printError(
        "memprof: "
            + message
            + " (see '"
            + fault.getCommandLine().getCommandSpec().qualifiedName()
            + " --help')");
    return ExitCode.BAD_INPUT;
  }

  private void printError(String message) {
    out.flush();
    message.lines().forEach(line -> err.print(Terminal.printable(line) + "\n"));
    err.flush();
  }
}
