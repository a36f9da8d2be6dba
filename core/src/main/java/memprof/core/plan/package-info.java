/** What a net would hold if its buffers were freed, shared or recomputed, whatever its format. */
@NullMarked
package memprof.core.plan;

import org.jspecify.annotations.NullMarked;
