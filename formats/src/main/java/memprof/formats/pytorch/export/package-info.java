/** Passes that undo an export, to get back the operators and modules that PyTorch ran. */
@NullMarked
package memprof.formats.pytorch.export;

import org.jspecify.annotations.NullMarked;
