package memprof.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import memprof.core.analysis.Measurement;
import memprof.core.analysis.Profile;
import memprof.core.definition.LoggedFigure;
import memprof.core.memory.Kind;

/** The rows that lead from the figure in a log to the peak, as text and as JSON. */
final class LogBridge {
  /** A total, or a change that leads to the next total. */
  private record Line(String key, String label, long bytes, boolean total) {}

  private LogBridge() {}

  static void text(Profile profile, Display display, PrintWriter out) {
    List<Line> lines = lines(profile);
    if (lines.isEmpty()) {
      return;
    }
    Sentences sentences = new Sentences(profile, display);
    TextTable table = new TextTable("lr");
    for (Line line : lines) {
      if (line.total()) {
        boolean logged = line.equals(lines.get(0));
        table.row(
            Terminal.Style.BOLD,
            line.label(),
            logged ? display.size(line.bytes()) : sentences.figure(line.bytes()));
      } else {
        table.row(
            (line.bytes() < 0 ? "  - " : "  + ") + line.label(),
            display.size(Math.abs(line.bytes())));
      }
    }
    Terminal terminal = display.terminal();
    out.print("\n" + terminal.paint(Terminal.Style.BOLD, "From the log to the peak") + "\n");
    table.print(out, terminal, "  ");
  }

  static void json(Profile profile, JsonGenerator json) throws IOException {
    List<Line> lines = lines(profile);
    if (lines.isEmpty()) {
      return;
    }
    json.writeObjectFieldStart("log");
    json.writeNumberField("logged_bytes", lines.get(0).bytes());
    json.writeArrayFieldStart("to_peak");
    for (Line line : lines) {
      if (!line.total()) {
        json.writeStartObject();
        json.writeStringField("cause", line.key());
        json.writeNumberField("bytes", line.bytes());
        json.writeEndObject();
      }
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private static List<Line> lines(Profile profile) {
    Measurement measurement = profile.measurement();
    Optional<LoggedFigure> logged = measurement.binding().loggedFigure();
    if (logged.isEmpty()) {
      return List.of();
    }
    LoggedFigure figure = logged.get();
    long corrected = profile.correctedBytes();
    Map<Kind, Long> others = new EnumMap<>(Kind.class);
    others.putAll(measurement.peak().byKind());
    others.keySet().removeAll(List.of(Kind.INPUTS, Kind.ACTIVATIONS));
    long outputs = measurement.tensorBytes() - others.values().stream().reduce(0L, Long::sum);

    List<Line> lines = new ArrayList<>();
    lines.add(total("Logged \"" + figure.label() + "\"", figure.bytes()));
    lines.add(change("log_difference", figure.difference(), profile.naiveBytes() - figure.bytes()));
    lines.add(change("counted_twice", "Counted twice", corrected - profile.naiveBytes()));
    lines.add(total("Corrected", corrected));
    lines.add(
        change(
            "outputs",
            outputs < corrected
                ? "Outputs that are prefetched or held elsewhere"
                : "Outputs that the log leaves out or that grow",
            outputs - corrected));
    others.entrySet().stream()
        .sorted(Map.Entry.<Kind, Long>comparingByValue().reversed())
        .forEach(
            kind -> lines.add(change(kind.getKey().key(), kind.getKey().label(), kind.getValue())));
    lines.add(change("overhead", "Overhead", measurement.overhead().bytes()));
    lines.add(total("Peak", measurement.totalBytes()));
    lines.removeIf(line -> !line.total() && line.bytes() == 0);
    return lines;
  }

  private static Line total(String label, long bytes) {
    return new Line("", label, bytes, true);
  }

  private static Line change(String key, String label, long bytes) {
    return new Line(key, label, bytes, false);
  }
}
