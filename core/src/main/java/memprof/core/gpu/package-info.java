/** The cards that memprof knows. */
@NullMarked
package memprof.core.gpu;

import org.jspecify.annotations.NullMarked;
