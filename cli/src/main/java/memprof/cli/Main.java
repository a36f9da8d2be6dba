package memprof.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import picocli.CommandLine;

/** The entry point, and memprof's only public Java API. */
public final class Main {
  static final List<String> SUBCOMMANDS = List.of("check", "diff", "gpus", "layers");

  private Main() {}

  public static void main(String[] args) {
    ReadAhead ahead = ReadAhead.start(args);
    StandardOutput out = new StandardOutput();
    PrintWriter err = writer(new FileOutputStream(FileDescriptor.err));

    Console console = new Console(System.in, writer(out), err, Terminal.detect(), System.getenv());
    int exitCode = run(args, console, ahead);
    System.exit(Math.max(exitCode, out.fault().map(console::report).orElse(ExitCode.OK)));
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
    return run(args, new Console(System.in, out, err, terminal, System.getenv()));
  }

  static int run(String[] args, Console console) {
    return run(args, console, ReadAhead.none());
  }

  static int run(String[] args, Console console, ReadAhead ahead) {
    try {
      return commandLine(console, subcommandsFor(args), ahead).execute(args);
    } catch (RuntimeException | VirtualMachineError | LinkageError e) {
      return console.report(e);
    } finally {
      console.out().flush();
      console.err().flush();
    }
  }

  static CommandLine commandLine(Console console, List<String> subcommands, ReadAhead ahead) {
    CommandLine commandLine = new CommandLine(new ProfileCommand(console, ahead));
    for (String name : subcommands) {
      commandLine.addSubcommand(subcommand(name, console));
    }
    return commandLine
        .setOut(console.out())
        .setErr(console.err())
        .setExpandAtFiles(false)
        .setColorScheme(
            CommandLine.Help.defaultColorScheme(
                console.terminal().colour() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF))
        .setParameterExceptionHandler((fault, given) -> console.reportUsage(fault))
        .setExecutionExceptionHandler((fault, command, parsed) -> console.report(fault));
  }

  /** Picocli reads each command by reflection, which a run should pay for only if it needs it. */
  private static List<String> subcommandsFor(String[] args) {
    if (args.length > 0 && SUBCOMMANDS.contains(args[0])) {
      return List.of(args[0]);
    }
    List<String> words = List.of(args);
    return words.contains("--help") || words.contains("-h") ? SUBCOMMANDS : List.of();
  }

  private static Object subcommand(String name, Console console) {
    return switch (name) {
      case "check" -> new CheckCommand(console);
      case "diff" -> new DiffCommand(console);
      case "gpus" -> new GpusCommand(console);
      case "layers" -> new LayersCommand(console);
      default -> throw new IllegalArgumentException(name);
    };
  }

  private static PrintWriter writer(OutputStream stream) {
    return new PrintWriter(stream, false, StandardCharsets.UTF_8);
  }
}
