/** Reads every form of an ONNX file into one model, without its weights. */
@NullMarked
package memprof.formats.onnx.read;

import org.jspecify.annotations.NullMarked;
