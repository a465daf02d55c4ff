import type { EntryFragment } from "../api/generated/graphql";
import { LongText } from "../runs/LongText";
import { Notice } from "../ui/Notice";
import { Time } from "../ui/Time";
import { headlineOf } from "./headline";

/** What a settled entry was about, who settled it, and how. */
export function Settled({ entry, at }: { entry: EntryFragment; at: string }) {
  const { by, how } = entry.settlement ?? {};
  return (
    <>
      <Notice tone="good">
        <p className="text">
          This was settled <Time at={at} />
          {by && ` by ${by}`}. {how}
        </p>
        <p>Nothing here waits for you any more.</p>
      </Notice>
      <div className="muted">
        <LongText>{`It said: ${headlineOf(entry).why}`}</LongText>
      </div>
    </>
  );
}
