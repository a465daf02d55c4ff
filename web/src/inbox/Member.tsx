import { Link } from "wouter";
import type { MemberFragment } from "../api/generated/graphql";
import { Action } from "../runs/Action";
import { Approvers } from "../runs/Approvers";
import { partsOf, withWholeCause } from "../runs/failure";
import { LapsedApprovals } from "../runs/LapsedApprovals";
import { repeats } from "../runs/runChoices";
import { Badge, type Tone } from "../ui/Badge";
import { Notice } from "../ui/Notice";
import { Time } from "../ui/Time";
import { headlineOf } from "./headline";

/** What came of a choice for one entry. */
export interface Result {
  tone: Tone;
  label: string;
  detail?: string;
  /** Set if the choice was made, so that no other can be. */
  done: boolean;
}

interface Props {
  entry: MemberFragment;
  result: Result | undefined;
  included: boolean;
  /** Absent while the entry cannot be included or left out. */
  onInclude?: (included: boolean) => void;
}

/** One entry of a group, with all of the action that an approval would let through. */
export function Member({ entry, result, included, onInclude }: Props) {
  const { title, why } = headlineOf(entry);
  const run = entry.kind === "PAUSED_RUN" ? entry.run : null;
  return (
    <li className="member stack" data-included={included}>
      <div className="row">
        <input
          type="checkbox"
          aria-label={`Include ${title}`}
          checked={included}
          disabled={!onInclude}
          onChange={({ target }) => onInclude?.(target.checked)}
        />
        <h2 className="clip">
          <Link href={`/inbox/${entry.id}`}>{title}</Link>
        </h2>
        {result && <Badge tone={result.tone}>{result.label}</Badge>}
        <small className="end">
          <Time at={entry.createdAt} />
        </small>
      </div>
      {result?.detail && (
        <Notice tone={result.tone}>
          <p className="text">{result.detail}</p>
        </Notice>
      )}
      <p className="text muted">{partsOf(withWholeCause(why, entry.failure)).summary}</p>
      {run?.heldProposal && <Action proposal={run.heldProposal} />}
      {run && <LapsedApprovals run={run} />}
      {run?.approvers && <Approvers of={run.approvers} />}
      {repeats(run) && <Notice tone="bad">This may have been done before. Open it to approve it alone.</Notice>}
    </li>
  );
}
