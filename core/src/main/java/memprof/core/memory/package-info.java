/**
 * What a runtime holds, as one list of buffers with lifetimes, and the peak that follows from it.
 */
@NullMarked
package memprof.core.memory;

import org.jspecify.annotations.NullMarked;
