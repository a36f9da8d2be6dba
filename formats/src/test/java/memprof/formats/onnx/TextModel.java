package memprof.formats.onnx;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import memprof.core.definition.Setting;
import memprof.core.definition.Settings;
import memprof.core.graph.DataType;
import memprof.formats.onnx.model.ElementTypes;

/** Writes a small ModelProto in the text form, and binds it. */
final class TextModel {
  private final StringBuilder graph = new StringBuilder();
  private String rest = "";
  private int opset = 21;

  /** A float input, from sizes or symbols such as {@code batch x 3}. */
  TextModel input(String name, String shape) {
    return input(name, shape, DataType.FLOAT32);
  }

  TextModel input(String name, String shape, DataType type) {
    return declare("input", name, shape, type);
  }

  TextModel declare(String field, String name, String shape, DataType type) {
    StringBuilder dims = new StringBuilder();
    for (String dim : shape.isEmpty() ? new String[0] : shape.split(" x ")) {
      dims.append(
          dim.matches("-?[0-9]+") ? "dim { dim_value: " + dim : "dim { dim_param: '" + dim + "'");
      dims.append(" } ");
    }
    return line(
        "%s { name: '%s' type { tensor_type { elem_type: %d shape { %s} } } }"
            .formatted(field, name, ElementTypes.code(type), dims));
  }

  TextModel weight(String name, long... dims) {
    return line(
        "initializer { name: '" + name + "' data_type: 1 dims: " + Arrays.toString(dims) + " }");
  }

  TextModel list(String name, long... values) {
    return line(
        "initializer { name: '%s' data_type: 7 dims: %d int64_data: %s }"
            .formatted(name, values.length, Arrays.toString(values)));
  }

  TextModel scalar(String name, long value) {
    return line("initializer { name: '" + name + "' data_type: 7 int64_data: " + value + " }");
  }

  /** A node from text such as {@code y = Add a b}, in which {@code -} is an omitted input. */
  TextModel node(String text, String... attributes) {
    return line(nodeText(text, attributes));
  }

  static String nodeText(String text, String... attributes) {
    String[] sides = text.split(" = ", 2);
    List<String> right = List.of(sides[1].split(" "));
    int dot = right.get(0).lastIndexOf('.');
    StringBuilder node = new StringBuilder("node { op_type: '" + right.get(0).substring(dot + 1));
    node.append("' domain: '").append(right.get(0), 0, Math.max(dot, 0)).append("'");
    right.stream().skip(1).forEach(in -> node.append(" input: '" + in.replace("-", "") + "'"));
    Stream.of(sides[0].split(" ")).forEach(out -> node.append(" output: '" + out + "'"));
    for (String attribute : attributes) {
      String[] parts = attribute.split(" ", 2);
      node.append(" attribute { name: '" + parts[0] + "' " + parts[1] + " }");
    }
    return node + " }";
  }

  TextModel outputs(String... names) {
    Stream.of(names).forEach(name -> line("output { name: '" + name + "' }"));
    return this;
  }

  /** The untyped inputs of a subgraph. */
  TextModel formals(String... names) {
    Stream.of(names).forEach(name -> line("input { name: '" + name + "' }"));
    return this;
  }

  TextModel line(String text) {
    graph.append(text).append('\n');
    return this;
  }

  TextModel function(String name, String body) {
    rest += "functions { domain: 'local' name: '" + name + "' " + body + " }\n";
    return this;
  }

  TextModel opset(int version) {
    opset = version;
    return this;
  }

  /** This graph as the attribute of a node. */
  String as(String attribute) {
    return attribute + " g { " + graph + "}";
  }

  String text() {
    return "graph {\n" + graph + "}\nopset_import { version: " + opset + " }\n" + rest;
  }

  Bound bind() {
    return bind(Settings.NONE);
  }

  Bound atBatch(long batch) {
    return bind(Settings.NONE.with(Setting.BATCH, batch));
  }

  Bound bind(Settings settings) {
    return Bound.of(text(), settings);
  }
}
