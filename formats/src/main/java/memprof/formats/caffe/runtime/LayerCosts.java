package memprof.formats.caffe.runtime;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** The table of cost rules. A type without one keeps no private buffers. */
final class LayerCosts {
  private static final Map<String, Consumer<Usage>> RULES = new HashMap<>();

  static {
    SourceCosts.addTo(RULES);
    WeightedCosts.addTo(RULES);
    PoolingCosts.addTo(RULES);
    ElementwiseCosts.addTo(RULES);
    NormalizationCosts.addTo(RULES);
    ShapeCosts.addTo(RULES);
    RecurrentCosts.addTo(RULES);
    LossCosts.addTo(RULES);
  }

  private LayerCosts() {}

  static void declare(Usage layer) {
    RULES.getOrDefault(layer.node().spec().type(), LayerCosts::gradientsOnly).accept(layer);
  }

  static void gradientsOnly(Usage layer) {
    layer.backwardFromEveryTop();
    layer.backwardToReachedBottoms();
  }
}
