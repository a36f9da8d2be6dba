package memprof.formats.caffe.layers;

import java.util.List;
import java.util.function.Consumer;
import memprof.core.graph.Shape;
import memprof.formats.caffe.layers.LayerContext.Storage;
import memprof.formats.caffe.layers.LayerType.Count;

/** Losses and accuracy: a scalar from predictions and their targets. */
final class LossLayers {
  private LossLayers() {}

  static List<LayerType> types() {
    return List.of(
        loss(
            "SoftmaxWithLoss",
            Count.TWO,
            Count.ONE_OR_TWO,
            layer -> requireLabels(layer, layer.block("softmax_param").integer("axis", 1))),
        loss(
            "InfogainLoss",
            new Count(2, 3),
            Count.ONE_OR_TWO,
            layer -> requireLabels(layer, layer.block("infogain_loss_param").integer("axis", 1))),
        loss("EuclideanLoss", Count.TWO, Count.ONE, LossLayers::requireEqualSizes),
        loss("SigmoidCrossEntropyLoss", Count.TWO, Count.ONE, LossLayers::requireEqualSizes),
        loss("ContrastiveLoss", Count.exactly(3), Count.ONE, LossLayers::requireEqualSizes),
        loss("HingeLoss", Count.TWO, Count.ONE, layer -> {}),
        loss("MultinomialLogisticLoss", Count.TWO, Count.ONE, layer -> {}),
        LayerType.of("Accuracy", Count.TWO, Count.ONE_OR_TWO, LossLayers::accuracy)
            .as(LayerType.Role.FORWARD_ONLY));
  }

  /** A second top, where a type has one, holds the probabilities. */
  private static LayerType loss(
      String name, Count bottoms, Count tops, Consumer<LayerContext> check) {
    return new LayerType(
        name,
        bottoms,
        tops,
        LayerType.Role.LOSS,
        layer -> {
          layer.require(
              layer.bottom(0).dim(0) == layer.bottom(1).dim(0),
              "its bottoms ",
              layer.bottom(0),
              " and ",
              layer.bottom(1),
              " differ in their first axis");
          check.accept(layer);
          layer.top(Shape.SCALAR);
          layer.remainingTops(layer.bottom(0), Storage.OWN);
        });
  }

  private static void accuracy(LayerContext layer) {
    long axis = layer.block("accuracy_param").integer("axis", 1);
    requireLabels(layer, axis);
    layer.top(Shape.SCALAR);
    layer.remainingTops(Shape.of(layer.bottom(0).dim(axis)), Storage.OWN);
  }

  private static void requireLabels(LayerContext layer, long classAxis) {
    Shape scores = layer.bottom(0);
    Shape labels = scores.with(classAxis, 1);
    layer.require(
        labels.elements() == layer.bottom(1).elements(),
        "predictions of ",
        scores,
        " need labels of ",
        labels,
        ", found ",
        layer.bottom(1));
  }

  static void requireEqualSizes(LayerContext layer) {
    layer.require(
        layer.bottom(0).elements() == layer.bottom(1).elements(),
        "its bottoms differ in size: ",
        layer.bottom(0),
        " and ",
        layer.bottom(1));
  }
}
