/** Tells a file's format from its content, and hands it to that format's reader. */
@NullMarked
package memprof.formats;

import org.jspecify.annotations.NullMarked;
