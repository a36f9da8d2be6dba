package memprof.formats.caffe.layers;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import memprof.core.InputException;
import memprof.core.Note;
import memprof.core.Spelling;
import memprof.core.Words;
import memprof.core.graph.Shape;
import memprof.formats.caffe.layers.LayerType.Count;
import memprof.formats.caffe.spec.LayerSpec;

/** Layers whose code memprof can't see: Python layers, and types without a rule. */
final class OpaqueLayers {
  static final String PYTHON = "Python";

  private static final int LISTED = 30;

  private OpaqueLayers() {}

  static List<LayerType> types() {
    return List.of(LayerType.of(PYTHON, Count.ANY, Count.ANY, OpaqueLayers::python));
  }

  static LayerType unknown(String type) {
    return LayerType.of(
        type,
        Count.ANY,
        Count.ANY,
        layer -> {
          layer
              .feed()
              .note(
                  Note.incomplete(
                      "There is no rule for type '"
                          + type
                          + "', so its weights and private buffers are not counted."
                          + " Where it runs in place, it is taken to keep its shape."));
          givenTops(layer);
        });
  }

  static boolean isOpaque(LayerSpec layer, Set<String> known) {
    return !known.contains(layer.type())
        || (layer.type().equals(PYTHON) && !layer.bottoms().isEmpty());
  }

  static void requireShapes(List<LayerSpec> layers, Feed feed, Set<String> known) {
    List<LayerSpec> stuck =
        layers.stream()
            .filter(layer -> isOpaque(layer, known) && !shapeless(layer, feed).isEmpty())
            .toList();
    if (stuck.isEmpty()) {
      return;
    }
    StringBuilder message =
        new StringBuilder(
            "no rule gives the output shape of " + Words.count(stuck.size(), "layer"));
    message.append("; add these options, with the real sizes (N is the batch):");
    for (LayerSpec layer : stuck.subList(0, Math.min(LISTED, stuck.size()))) {
      message.append("\n ");
      shapeless(layer, feed)
          .forEach(top -> message.append(" --shape ").append(top).append("=NxCxHxW"));
      message
          .append("  (layer '")
          .append(layer.name())
          .append("' of type '")
          .append(layer.type())
          .append('\'');
      message
          .append(known.contains(layer.type()) ? "" : Spelling.suggestion(layer.type(), known))
          .append(')');
    }
    if (stuck.size() > LISTED) {
      message.append("\n  and ").append(stuck.size() - LISTED).append(" more");
    }
    throw new InputException(stuck.get(0).position(), message.toString());
  }

  private static List<String> shapeless(LayerSpec layer, Feed feed) {
    return IntStream.range(0, layer.tops().size())
        .filter(i -> !layer.isInPlace(i) && !isPythonLoss(layer, i))
        .mapToObj(layer.tops()::get)
        .filter(top -> feed.wholeShape(top).isEmpty())
        .toList();
  }

  private static boolean isPythonLoss(LayerSpec layer, int top) {
    // The written weights, which stay in the message when a Split takes them over.
    List<Double> weights = layer.message().reals("loss_weight");
    return layer.type().equals(PYTHON) && top < weights.size() && weights.get(top) != 0;
  }

  private static void python(LayerContext layer) {
    layer
        .feed()
        .assume("Python layers are taken to work on the host, and to hold nothing but their tops.");
    givenTops(layer);
  }

  private static void givenTops(LayerContext layer) {
    LayerSpec spec = layer.spec();
    for (int i = 0; i < layer.topCount(); i++) {
      String top = spec.tops().get(i);
      Optional<Shape> given = layer.feed().wholeShape(top);
      if (given.isPresent()) {
        layer.top(given.get());
      } else if (spec.isInPlace(i)) {
        layer.top(layer.bottom(i));
      } else {
        layer
            .feed()
            .assume(
                "Python layer '"
                    + spec.name()
                    + "' has a loss weight, so '"
                    + top
                    + "' is taken as one number; --shape "
                    + top
                    + "=... changes that.");
        layer.top(Shape.of(1));
      }
    }
  }
}
