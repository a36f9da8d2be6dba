/** Eager PyTorch without the numbers: storages, strided views, autocast and autograd. */
@NullMarked
package memprof.formats.pytorch.eager;

import org.jspecify.annotations.NullMarked;
