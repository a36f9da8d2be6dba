/** Caffe's nets and solvers. */
@NullMarked
package memprof.formats.caffe;

import org.jspecify.annotations.NullMarked;
