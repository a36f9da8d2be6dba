package memprof.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToIntFunction;
import memprof.core.Words;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a report goes, and how it writes sizes. */
final class OutputOptions {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Writes the report to a file, whose extension gives the default format.")
  String file = Console.STREAM;

  @Option(names = "--bytes", description = "Shows sizes in bytes.")
  boolean exactBytes;

  static OptionalLong top(@Nullable String text) {
    return text == null
        ? OptionalLong.empty()
        : OptionalLong.of(OptionValues.read("--top", text, OptionValues::positive));
  }

  /** The format that {@code --format} names, else the file's extension, else text. */
  <E extends Enum<E>> E format(@Nullable String given, Class<E> formats) {
    if (given != null) {
      return OptionValues.read("--format", given, text -> OptionValues.choice(text, formats));
    }
    String name = file.toLowerCase(Locale.ROOT).replaceFirst("\\.md$", ".markdown");
    for (E format : formats.getEnumConstants()) {
      if (name.endsWith("." + Words.of(format))) {
        return format;
      }
    }
    return OptionValues.choice("text", formats);
  }

  /** For the text format, which suits itself to a terminal. */
  Display display(Console console) {
    return file.equals(Console.STREAM)
        ? new Display(console.terminal(), exactBytes)
        : plainDisplay();
  }

  Display plainDisplay() {
    return new Display(Terminal.PLAIN, exactBytes);
  }

  /** Runs a report on its destination, and passes on its exit code. */
  int write(Console console, List<String> inputs, ToIntFunction<PrintWriter> report) {
    if (file.equals(Console.STREAM)) {
      return report.applyAsInt(console.out());
    }
    Path path = OptionValues.read("-o", file, OptionValues::path);
    OutputFile.refuseInputs("-o", path, inputs.stream().map(OptionValues::path).toList());
    AtomicInteger exitCode = new AtomicInteger();
    OutputFile.write(path, out -> exitCode.set(report.applyAsInt(out)));
    return exitCode.get();
  }
}
