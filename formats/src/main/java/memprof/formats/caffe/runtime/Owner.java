package memprof.formats.caffe.runtime;

import java.util.OptionalInt;
import memprof.core.memory.Kind;

/**
 * Whom a net's arrays are put down to.
 *
 * @param layer set for a recurrent layer's private net, all of which belongs to that layer
 */
record Owner(boolean testNet, OptionalInt layer) {
  static final Owner MAIN_NET = new Owner(false, OptionalInt.empty());
  static final Owner TEST_NET = new Owner(true, OptionalInt.empty());

  OptionalInt layer(int index) {
    return testNet || layer.isPresent() ? layer : OptionalInt.of(index);
  }

  Kind kind(Kind natural) {
    if (testNet) {
      return Kind.TEST_NET;
    }
    boolean hidden =
        layer.isPresent() && (natural == Kind.ACTIVATIONS || natural == Kind.ACTIVATION_GRADIENTS);
    return hidden ? Kind.LAYER_BUFFERS : natural;
  }

  Owner inside(int index) {
    return new Owner(testNet, layer(index));
  }
}
