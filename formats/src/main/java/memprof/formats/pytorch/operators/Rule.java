package memprof.formats.pytorch.operators;

import memprof.formats.pytorch.eager.Tensor;

/** Plays one node as PyTorch would run it. */
@FunctionalInterface
interface Rule {
  /** Returns the first output. Any further ones go to {@link Call#setOutputs}. */
  Tensor run(Call call);
}
