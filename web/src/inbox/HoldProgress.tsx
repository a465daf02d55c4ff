import { Link } from "wouter";
import type { HoldFragment } from "../api/generated/graphql";
import type { pathsOf } from "../app/paths";
import { Facts } from "../ui/Facts";
import { dateOf, Time } from "../ui/Time";

/** How far a hold has come in finding out whether its cause is over. */
export function HoldProgress({ hold, paths }: { hold: HoldFragment; paths: ReturnType<typeof pathsOf> }) {
  const { kind, since, nextTryAt, failedProbes, probe } = hold;
  return (
    <>
      <Facts
        of={{
          Since: <Time at={since} />,
          "Failed tries": kind === "NO_WORKER" ? null : failedProbes,
          "Next try": nextTryAt && dateOf(nextTryAt),
          "Trying now": probe && <Link href={paths.run(probe.id)}>{probe.task}</Link>,
        }}
      />
      <p className="muted">
        {kind === "NO_WORKER"
          ? "Start a worker on this queue, and every card goes on."
          : "Andon tries one card at a time, and every card goes on when one succeeds."}{" "}
        They spend no retries, turns or budget while they wait.
      </p>
    </>
  );
}
