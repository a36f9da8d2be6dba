package memprof.formats.caffe.layers;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import memprof.formats.caffe.spec.LayerSpec;

/** The table of layer types. */
public final class LayerTypes {
  private static final Map<String, List<LayerType>> FAMILIES = new LinkedHashMap<>();
  private static final Map<String, LayerType> BY_NAME = new LinkedHashMap<>();

  static {
    add("data", SourceLayers.types());
    add("convolution", ConvolutionLayers.types());
    add("pooling", PoolingLayers.types());
    add("dense", DenseLayers.types());
    add("element-wise", ElementwiseLayers.types());
    add("normalisation", NormalizationLayers.types());
    add("shape", ShapeLayers.types());
    add("recurrent", RecurrentLayers.types());
    add("loss", LossLayers.types());
    add("custom", OpaqueLayers.types());
  }

  private LayerTypes() {}

  /** The rule for a layer. A type without one takes its shapes from the options. */
  public static LayerType of(LayerSpec layer) {
    if (layer.type().equals(OpaqueLayers.PYTHON) && layer.bottoms().isEmpty()) {
      return SourceLayers.python();
    }
    LayerType known = BY_NAME.get(layer.type());
    return known != null ? known : OpaqueLayers.unknown(layer.type());
  }

  /** Refuses, in one message, all the layers whose shapes neither a rule nor an option gives. */
  public static void requireShapes(List<LayerSpec> layers, Feed feed) {
    OpaqueLayers.requireShapes(layers, feed, BY_NAME.keySet());
  }

  /** Whether {@code --shape} applies to this layer's tops. */
  public static boolean isOpaque(LayerSpec layer) {
    return OpaqueLayers.isOpaque(layer, BY_NAME.keySet());
  }

  public static Map<String, List<String>> namesByFamily() {
    Map<String, List<String>> names = new LinkedHashMap<>();
    FAMILIES.forEach(
        (family, types) ->
            names.put(family, types.stream().map(LayerType::name).sorted().toList()));
    return names;
  }

  private static void add(String family, List<LayerType> types) {
    FAMILIES.put(family, types);
    types.forEach(type -> BY_NAME.put(type.name(), type));
  }
}
