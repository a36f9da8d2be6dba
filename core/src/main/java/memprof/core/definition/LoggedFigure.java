package memprof.core.definition;

/**
 * The memory figure that a framework printed for a net, where the input is its log.
 *
 * @param label the log's own words for it
 * @param difference why the naive figure differs from it, should it differ
 */
public record LoggedFigure(String label, long bytes, String difference) {}
