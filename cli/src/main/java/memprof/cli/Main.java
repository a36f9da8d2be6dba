package memprof.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine;

/** The entry point, and memprof's only public Java API. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    System.exit(
        run(args, writer(FileDescriptor.out), writer(FileDescriptor.err), Terminal.detect()));
  }

  /**
   * Runs one command line. Flushes both writers, keeps no state between calls and never exits.
   *
   * @return 0 if done (and the net fits), 1 if it does not fit, 2 for bad usage or input, 3 if
   *     memprof itself failed
   */
  public static int run(String[] args, PrintWriter out, PrintWriter err) {
    return run(args, out, err, Terminal.PLAIN);
  }

  static int run(String[] args, PrintWriter out, PrintWriter err, Terminal terminal) {
    Console console = new Console(out, err, terminal);
    try {
      return new CommandLine(new ProfileCommand(console))
          .addSubcommand(new GpusCommand(console))
          .addSubcommand(new LayersCommand(console))
          .setOut(out)
          .setErr(err)
          .setExpandAtFiles(false)
          .setColorScheme(
              CommandLine.Help.defaultColorScheme(
                  terminal.colour() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF))
          .setParameterExceptionHandler((fault, given) -> console.reportUsage(fault))
          .setExecutionExceptionHandler((fault, command, parsed) -> console.report(fault))
          .execute(args);
    } catch (RuntimeException | VirtualMachineError | LinkageError e) {
      return console.report(e);
    } finally {
      out.flush();
      err.flush();
    }
  }

  private static PrintWriter writer(FileDescriptor descriptor) {
    return new PrintWriter(new FileOutputStream(descriptor), false, StandardCharsets.UTF_8);
  }
}
