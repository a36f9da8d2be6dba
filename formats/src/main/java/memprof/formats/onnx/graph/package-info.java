/** An ONNX model with its functions inlined and every shape known: what a runtime consumes. */
@NullMarked
package memprof.formats.onnx.graph;

import org.jspecify.annotations.NullMarked;
