package memprof.core.memory;

/** Where a buffer lives. */
public enum Space {
  DEVICE,
  HOST,
  /** Host memory that can't be swapped out. */
  PINNED
}
