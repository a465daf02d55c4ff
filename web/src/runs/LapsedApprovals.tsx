import type { StoppedRunFragment } from "../api/generated/graphql";
import { Notice } from "../ui/Notice";
import { Time } from "../ui/Time";

/** Why a run asks for an approval that someone has given already. */
export function LapsedApprovals({ run }: { run: StoppedRunFragment }) {
  return run.lapsedApprovals.map(({ by, at, reason }) => (
    <Notice key={by} tone="warn">
      <p className="text">
        {by} approved this <Time at={at} />, but that no longer counts: {reason}.
      </p>
    </Notice>
  ));
}
