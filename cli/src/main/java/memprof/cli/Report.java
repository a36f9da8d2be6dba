package memprof.cli;

import java.io.PrintWriter;
import memprof.core.analysis.Profile;

/** One way to print a profile. A run with several files uses one instance for them all. */
interface Report {
  void write(Profile profile, PrintWriter out);
}
