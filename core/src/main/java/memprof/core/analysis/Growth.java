package memprof.core.analysis;

/** The peak as a fixed part and a part for each sample, from the cost of one more sample. */
public record Growth(long fixedBytes, long bytesPerSample) {}
