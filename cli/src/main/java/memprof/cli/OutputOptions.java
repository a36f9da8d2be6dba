package memprof.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.Consumer;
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
    return isToFile() ? plainDisplay() : new Display(console.terminal(), exactBytes);
  }

  Display plainDisplay() {
    return new Display(Terminal.PLAIN, exactBytes);
  }

  boolean isToFile() {
    return !file.equals(Console.STREAM);
  }

  void refuseInputs(List<Path> inputs) {
    if (isToFile()) {
      OutputFile.refuseInputs("-o", OptionValues.path(file), inputs);
    }
  }

  void write(Console console, Consumer<PrintWriter> report) {
    if (isToFile()) {
      OutputFile.write(OptionValues.path(file), report);
    } else {
      report.accept(console.out());
    }
  }
}
