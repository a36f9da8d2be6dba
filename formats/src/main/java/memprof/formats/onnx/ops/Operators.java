package memprof.formats.onnx.ops;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The table of operators, by domain and family. */
public final class Operators {
  public static final String MICROSOFT = "com.microsoft";

  private static final Table DEFAULT = defaultDomain();

  /** Built on first use, since most models have none of these. */
  private static final class Microsoft {
    static final Table TABLE = new Table();

    static {
      FusedOps.register(TABLE.family("ONNX Runtime: fused"));
      FusedAttentionOps.register(TABLE.family("ONNX Runtime: attention"));
      FusedQuantizedOps.register(TABLE.family("ONNX Runtime: quantised"));
    }
  }

  /** One domain's operators. */
  static final class Table {
    private final Map<String, Operator> byName = new HashMap<>();
    private final Map<String, List<String>> families = new LinkedHashMap<>();

    private Family family(String family) {
      List<String> members = families.computeIfAbsent(family, name -> new ArrayList<>());
      return (names, operator) -> {
        for (String name : names.split(" ", -1)) {
          if (byName.put(name, operator) != null) {
            throw new IllegalStateException(name + " is registered twice");
          }
          members.add(name);
        }
      };
    }
  }

  /** Where a family registers its operators. */
  interface Family {
    /** Gives one declaration to each of the names, which spaces separate. */
    void add(String names, Operator operator);
  }

  private Operators() {}

  public static Optional<Operator> find(String domain, String op) {
    Table table = table(domain).orElse(null);
    return Optional.ofNullable(table == null ? null : table.byName.get(op));
  }

  /** The operators of one domain. */
  public static Set<String> names(String domain) {
    return table(domain).map(table -> new TreeSet<>(table.byName.keySet())).orElse(new TreeSet<>());
  }

  /** Every operator's name by family, with its domain unless that is ONNX's own. */
  public static Map<String, List<String>> byFamily() {
    Map<String, List<String>> all = new LinkedHashMap<>();
    DEFAULT.families.forEach((family, ops) -> all.put(family, ops.stream().sorted().toList()));
    Microsoft.TABLE.families.forEach(
        (family, ops) ->
            all.put(family, ops.stream().sorted().map(op -> MICROSOFT + "." + op).toList()));
    return all;
  }

  private static Optional<Table> table(String domain) {
    return switch (domain) {
      case "" -> Optional.of(DEFAULT);
      case MICROSOFT -> Optional.of(Microsoft.TABLE);
      default -> Optional.empty();
    };
  }

  private static Table defaultDomain() {
    Table table = new Table();
    ElementwiseOps.register(table.family("Element-wise"));
    ConvolutionOps.register(table.family("Convolution and pooling"));
    MatrixOps.register(table.family("Matrices"));
    NormalizationOps.register(table.family("Normalisation and losses"));
    AttentionOps.register(table.family("Attention and recurrence"));
    ReductionOps.register(table.family("Reduction and selection"));
    ReshapeOps.register(table.family("Reshaping"));
    IndexingOps.register(table.family("Indexing"));
    GeneratorOps.register(table.family("Constants and generators"));
    ImageOps.register(table.family("Images"));
    QuantizationOps.register(table.family("Quantisation"));
    SignalOps.register(table.family("Signals and text"));
    SequenceOps.register(table.family("Sequences and control flow"));
    return table;
  }
}
