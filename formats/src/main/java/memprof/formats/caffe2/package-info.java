/** Caffe2's NetDef files, in text and binary, and the workspace in which Caffe2 runs them. */
@NullMarked
package memprof.formats.caffe2;

import org.jspecify.annotations.NullMarked;
