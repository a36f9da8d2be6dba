/** One rule for each layer type: its tops, its weights, and what it shares with its bottom. */
@NullMarked
package memprof.formats.caffe.layers;

import org.jspecify.annotations.NullMarked;
