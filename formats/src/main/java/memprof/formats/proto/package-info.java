/**
 * Protobuf's text and binary forms, read against a small table of fields instead of generated
 * classes.
 */
@NullMarked
package memprof.formats.proto;

import org.jspecify.annotations.NullMarked;
