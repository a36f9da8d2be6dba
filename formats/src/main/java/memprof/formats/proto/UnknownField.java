package memprof.formats.proto;

import memprof.core.Position;

/** A field in a text file that its message's table does not have. */
public record UnknownField(MessageType owner, String name, Position position) {}
