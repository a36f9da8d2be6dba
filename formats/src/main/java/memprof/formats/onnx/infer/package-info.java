/** Binds a model's inputs, and works out every shape that follows from them. */
@NullMarked
package memprof.formats.onnx.infer;

import org.jspecify.annotations.NullMarked;
