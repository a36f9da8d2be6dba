package memprof.core.graph;

/** Whether a net is trained or only run. */
public enum Phase {
  TRAIN,
  TEST
}
