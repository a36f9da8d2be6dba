/** What each ONNX operator allocates in PyTorch, and keeps for its backward pass. */
@NullMarked
package memprof.formats.pytorch.operators;

import org.jspecify.annotations.NullMarked;
