import { useState } from "react";
import type { MemberFragment } from "../api/generated/graphql";
import { hasCode } from "../api/request";
import { useCan } from "../app/caller";
import { Choices, type Choice } from "../ui/Choices";
import { Checkbox } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { sentence } from "../ui/words";
import { Member, type Result } from "./Member";
import { memberChoices, stillWaits } from "./memberChoices";
import { describeSums } from "./sums";

async function settle(choice: Choice | undefined, values: FormValues): Promise<Result> {
  if (!choice) {
    return { tone: "neutral", label: "Skipped", detail: "That choice is not open to you for this one.", done: false };
  }
  try {
    const waits = (await choice.onSubmit(values)) === stillWaits;
    return waits
      ? { tone: "busy", label: "Approved; it waits for another approver", done: true }
      : { tone: "good", label: choice.done, done: true };
  } catch (error) {
    const label = hasCode(error, "UNAVAILABLE") || hasCode(error, "INTERNAL") ? "Not known" : "Refused";
    return { tone: "bad", label, detail: sentence(error instanceof Error ? error.message : ""), done: false };
  }
}

/** Like entries as they were read once, and the choices that settle those that are ticked. */
export function Group({ entries }: { entries: MemberFragment[] }) {
  const [leftOut, setLeftOut] = useState<ReadonlySet<string>>(new Set());
  const [results, setResults] = useState<Partial<Record<string, Result>>>({});
  const [sending, setSending] = useState(false);
  const canOperate = useCan("OPERATE");
  const members = entries.map((entry) => ({
    id: entry.id,
    held: entry.run?.heldProposal,
    choices: memberChoices(entry),
  }));
  const open = members.filter(({ id }) => !results[id]?.done);
  const included = open.filter(({ id }) => !leftOut.has(id));
  const choiceOf = ({ choices }: (typeof members)[number], label: string) =>
    choices.find((choice) => choice.label === label);

  async function settleEach(label: string, values: FormValues) {
    if (!included.some((member) => choiceOf(member, label))) throw new Error("no entry that is ticked offers that");
    setSending(true);
    let failed = 0;
    for (const member of included) {
      const result = await settle(choiceOf(member, label), values);
      setResults((before) => ({ ...before, [member.id]: result }));
      if (!result.done) failed++;
    }
    setSending(false);
    if (failed > 0) throw new Error(`that did not work for ${failed} of ${included.length}; each says why`);
  }
  const offered = new Map(members.flatMap(({ choices }) => choices).map((choice) => [choice.label, choice]));
  const choices = [...offered].map(([label, choice]): Choice => {
    const count = included.filter((member) => choiceOf(member, label)).length;
    return { ...choice, key: label, label: `${label} (${count})`, onSubmit: (values) => settleEach(label, values) };
  });
  function include(id: string, wanted: boolean) {
    setLeftOut((before) => new Set(wanted ? [...before].filter((other) => other !== id) : [...before, id]));
  }

  const done = members.length - open.length;
  return (
    <>
      <Checkbox
        label="Include all"
        checked={open.length > 0 && included.length === open.length}
        disabled={sending || open.length === 0}
        onChange={({ target }) => setLeftOut(new Set(target.checked ? [] : open.map(({ id }) => id)))}
      />
      <ol className="entries" aria-label="Like entries">
        {entries.map((entry) => {
          const result = results[entry.id];
          return (
            <Member
              key={entry.id}
              entry={entry}
              result={result}
              included={!result?.done && !leftOut.has(entry.id)}
              onInclude={sending || result?.done ? undefined : (wanted) => include(entry.id, wanted)}
            />
          );
        })}
      </ol>
      <div className="member stack" role="group" aria-label="Settle together">
        <p role="status">
          {done > 0 && `${done} of ${members.length} done. `}
          {open.length > 0 && `${included.length} ticked, and ${open.length - included.length} left out.`}
        </p>
        {describeSums(included.map(({ held }) => held?.arguments)).map((sum) => (
          <strong key={sum} className="text">
            {sum}
          </strong>
        ))}
        {!canOperate ? (
          <p className="muted">An owner or an operator can settle these.</p>
        ) : choices.length === 0 ? (
          <p className="muted">You cannot settle these together now. Open one to see why.</p>
        ) : (
          open.length > 0 && <Choices choices={choices} />
        )}
      </div>
    </>
  );
}
