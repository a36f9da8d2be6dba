/** A Caffe net in one state, with every shape known, and which of its layers run backward. */
@NullMarked
package memprof.formats.caffe.net;

import org.jspecify.annotations.NullMarked;
