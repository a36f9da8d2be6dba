/**
 * Changes that the user can make today, each measured by running the analysis on the changed net.
 */
@NullMarked
package memprof.core.advice;

import org.jspecify.annotations.NullMarked;
