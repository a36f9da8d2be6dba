/** The PyTorch runtime: one step of eager PyTorch, played from an ONNX graph. */
@NullMarked
package memprof.formats.pytorch;

import org.jspecify.annotations.NullMarked;
