package memprof.formats.caffe.log;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import memprof.core.graph.Shape;

/** What a log has said so far about one layer. */
final class LoggedLayer {
  static final String UNNAMED_TOP = "(automatic)";

  final String name;
  final int line;
  final List<String> bottoms = new ArrayList<>();
  final List<String> tops = new ArrayList<>();
  final List<Shape> shapes = new ArrayList<>();

  /** By the index of the top. */
  final Map<Integer, Double> lossWeights = new HashMap<>();

  /** Only NVCaffe logs these. */
  String type = "";

  String forwardType = "";
  String backwardType = "";

  /** Whether the wiring is the echo's, so that a rule can stand in for missing shapes. */
  boolean echoed;

  LoggedLayer(String name, int line) {
    this.name = name;
    this.line = line;
  }

  boolean hasShapes() {
    return !shapes.isEmpty() && shapes.size() >= tops.size();
  }

  /** Whether Caffe inserted it, which shows in its name. */
  boolean isSplit() {
    return name.matches(".*_\\d+_split") && bottoms.size() == 1;
  }
}
