package memprof.core.analysis;

import memprof.core.definition.Settings;

/**
 * What the user asks of a definition.
 *
 * @param axis what to maximise: {@link Largest#BATCH}, {@link Largest#IMAGE} or a dimension's name
 */
public record Question(Settings settings, Limits limits, String axis) {
  public Question with(Settings others) {
    return new Question(others, limits, axis);
  }
}
