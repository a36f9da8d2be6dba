/** NNTrainer's INI models, and the pools in which NNTrainer 0.6 lays out their tensors. */
@NullMarked
package memprof.formats.nntrainer;

import org.jspecify.annotations.NullMarked;
