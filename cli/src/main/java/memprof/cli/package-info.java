/** The command line. {@link memprof.cli.Main} is memprof's only public Java API. */
@NullMarked
package memprof.cli;

import org.jspecify.annotations.NullMarked;
