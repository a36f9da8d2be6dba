/** The graph that every format is read into. */
@NullMarked
package memprof.core.graph;

import org.jspecify.annotations.NullMarked;
