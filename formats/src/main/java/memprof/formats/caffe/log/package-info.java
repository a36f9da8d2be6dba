/** Rebuilds the nets of a run from its log. */
@NullMarked
package memprof.formats.caffe.log;

import org.jspecify.annotations.NullMarked;
