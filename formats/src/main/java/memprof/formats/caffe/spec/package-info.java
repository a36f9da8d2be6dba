/**
 * What Caffe's files say, before any shape is known: nets, layers, solvers and their older
 * syntaxes.
 */
@NullMarked
package memprof.formats.caffe.spec;

import org.jspecify.annotations.NullMarked;
