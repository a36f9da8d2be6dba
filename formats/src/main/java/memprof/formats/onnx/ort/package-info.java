/** What ONNX Runtime holds while it runs a model. */
@NullMarked
package memprof.formats.onnx.ort;

import org.jspecify.annotations.NullMarked;
