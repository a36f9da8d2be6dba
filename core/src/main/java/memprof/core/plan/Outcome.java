package memprof.core.plan;

/** What a planner makes of a net. */
public sealed interface Outcome permits Plan, Outcome.Inapplicable {
  Planner planner();

  /** A planner that can't be used on this net, and why. */
  record Inapplicable(Planner planner, String reason) implements Outcome {}
}
