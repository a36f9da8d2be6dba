package memprof.formats.caffe.runtime;

import java.util.Arrays;
import java.util.List;
import memprof.core.Words;
import memprof.core.definition.Settings;

/** The three ways to build and run Caffe. The first is the default. */
public enum CaffeRuntime {
  CAFFE_CUDNN("Caffe with cuDNN"),
  CAFFE_CUDA("Caffe without cuDNN"),
  CAFFE_CPU("Caffe on the CPU");

  private final String title;

  CaffeRuntime(String title) {
    this.title = title;
  }

  public static CaffeRuntime of(Settings settings) {
    List<String> names = Arrays.stream(values()).map(Words::of).toList();
    return values()[names.indexOf(settings.runtime(names))];
  }

  String title() {
    return title;
  }

  public boolean isGpu() {
    return this != CAFFE_CPU;
  }
}
