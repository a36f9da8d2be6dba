package memprof.cli;

import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * The section for {@code --plan}.
 *
 * @param frees empty where release frees nothing
 */
record HtmlPlans(String title, Table outcomes, List<String> remarks, List<Table> frees) {
  private static final int MOST_FREES = 2000;

  record Cell(String style, String text) {}

  record Line(List<Cell> cells) {}

  record Table(List<Cell> heading, List<Line> rows) {}

  static HtmlPlans of(PlanTable plans, OptionalLong top) {
    List<String[]> frees = plans.frees(top.orElse(MOST_FREES));
    return new HtmlPlans(
        PlanTable.TITLE,
        table(PlanTable.ALIGNMENTS, plans.heading(), plans.rows()),
        plans.remarks(),
        frees.isEmpty()
            ? List.of()
            : List.of(table("lrl", new String[] {"After", "Frees", "Buffers"}, frees)));
  }

  private static Table table(String alignments, String[] heading, List<String[]> rows) {
    return new Table(
        cells(alignments, heading),
        rows.stream().map(row -> new Line(cells(alignments, row))).toList());
  }

  private static List<Cell> cells(String alignments, String[] texts) {
    return IntStream.range(0, texts.length)
        .mapToObj(i -> new Cell(alignments.charAt(i) == 'r' ? "number" : "", texts[i]))
        .toList();
  }
}
