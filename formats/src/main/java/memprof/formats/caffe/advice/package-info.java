/** The edits to a Caffe net or solver that save memory. */
@NullMarked
package memprof.formats.caffe.advice;

import org.jspecify.annotations.NullMarked;
