/** One rule for each operator: its outputs, what it may overwrite or view, and how it folds. */
@NullMarked
package memprof.formats.onnx.ops;

import org.jspecify.annotations.NullMarked;
