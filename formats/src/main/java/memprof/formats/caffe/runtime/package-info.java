/** What Caffe allocates, found by replaying which arrays each layer touches, and where. */
@NullMarked
package memprof.formats.caffe.runtime;

import org.jspecify.annotations.NullMarked;
