package memprof.formats.caffe.runtime;

/** Caffe's tensor: values, and their gradient. */
record Blob(Slot data, Slot gradient) {}
