/** An ONNX file as it was read: functions inlined, nodes in order, no shape worked out yet. */
@NullMarked
package memprof.formats.onnx.model;

import org.jspecify.annotations.NullMarked;
