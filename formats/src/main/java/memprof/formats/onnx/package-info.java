/** ONNX: the format's entry point, and its table of runtimes. */
@NullMarked
package memprof.formats.onnx;

import org.jspecify.annotations.NullMarked;
