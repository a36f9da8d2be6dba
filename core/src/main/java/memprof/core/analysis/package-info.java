/** The figures of a bound net, the verdict, and the search for the largest batch. */
@NullMarked
package memprof.core.analysis;

import org.jspecify.annotations.NullMarked;
