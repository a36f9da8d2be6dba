/** Reads the shape of one sample from the data sets that a net names. */
@NullMarked
package memprof.formats.caffe.data;

import org.jspecify.annotations.NullMarked;
