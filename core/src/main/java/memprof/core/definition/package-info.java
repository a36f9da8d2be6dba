/**
 * What the analysis asks of a format: bind a parsed file to settings, and give its graph and
 * buffers.
 */
@NullMarked
package memprof.core.definition;

import org.jspecify.annotations.NullMarked;
