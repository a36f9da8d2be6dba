package memprof.formats.caffe.layers;

import java.util.Optional;
import memprof.core.Note;
import memprof.core.graph.Shape;
import memprof.formats.proto.Message;

/** Works out the size of one image of a data layer, whose data set may be out of reach. */
final class ImageSample {
  private static final long COLOUR = 3;

  private record Guess(Shape sizes, String basis) {}

  private ImageSample() {}

  /** {@code block} is the layer's own, such as {@code data_param}. */
  static Shape of(LayerContext layer, Message block) {
    Feed feed = layer.feed();
    String top = layer.spec().tops().get(0);
    Optional<Guess> area = area(layer, block);
    Optional<Shape> given = feed.sample(top);
    if (given.isPresent()) {
      return area.isPresent() && given.get().rank() == 3
          ? reconcile(feed, top, given.get(), area.get())
          : given.get();
    }
    Guess sides = area.orElseThrow(() -> SourceLayers.noSample(layer));
    Guess channels = channels(layer, block);
    Shape sample = channels.sizes().append(sides.sizes());
    feed.assume(
        "'"
            + top
            + "' is taken as "
            + sample
            + " (size from "
            + sides.basis()
            + ", "
            + channels.basis()
            + "); --input "
            + top
            + "=CxHxW changes that.");
    return sample;
  }

  /** The option wins, except that a test net keeps a larger or smaller crop of its own. */
  private static Shape reconcile(Feed feed, String top, Shape given, Guess area) {
    if (given.slice(1, 3).equals(area.sizes())) {
      return given;
    }
    if (feed.isResidentTest()) {
      feed.assume(
          "The test net's '" + top + "' keeps its own " + area.basis() + ", " + area.sizes() + ".");
      return given.slice(0, 1).append(area.sizes());
    }
    feed.note(
        Note.warning(
            "--input makes '"
                + top
                + "' "
                + given
                + ", but the file's "
                + area.basis()
                + " would make it "
                + area.sizes()
                + "."));
    return given;
  }

  private static Optional<Guess> area(LayerContext layer, Message block) {
    long crop = layer.block("transform_param").integer("crop_size", block.integer("crop_size", 0));
    if (crop > 0) {
      return Optional.of(new Guess(Shape.of(crop, crop), "crop_size"));
    }
    if (block.type().find("new_height") != null && block.integer("new_height", 0) > 0) {
      return Optional.of(
          new Guess(
              Shape.of(block.integer("new_height", 0), layer.positive(block, "new_width")),
              "new_height and new_width"));
    }
    return Optional.empty();
  }

  private static Guess channels(LayerContext layer, Message block) {
    Message transform = layer.block("transform_param");
    int means = transform.reals("mean_value").size();
    if (block.type().find("is_color") != null) {
      return new Guess(
          Shape.of(block.flag("is_color", true) ? COLOUR : 1), "channels from is_color");
    }
    if (transform.flag("force_gray", false)) {
      return new Guess(Shape.of(1), "channels from force_gray");
    }
    return means > 1
        ? new Guess(Shape.of(means), "channels from mean_value")
        : new Guess(Shape.of(COLOUR), "colour assumed");
  }
}
