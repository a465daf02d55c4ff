import { Link } from "wouter";
import { RunReconcileDocument, type PermitFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { pathsOf } from "../app/paths";
import { FormDialog } from "../ui/Dialog";
import { TextArea } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { Notice } from "../ui/Notice";
import { dateOf } from "../ui/Time";
import { Action } from "./Action";
import { authorOf, Receipts } from "./Receipts";

/** Replaces a person's statement with the opposite one. It closes if another has come since it opened. */
function CorrectDialog({ permit: { id, run, statement } }: { permit: PermitFragment }) {
  if (!useCan("OPERATE") || !statement) return null;
  const happened = statement.status !== "SUCCEEDED";
  const correct = (values: FormValues) =>
    request(RunReconcileDocument, {
      input: { runId: run.id, permitId: id, happened, note: values.text("note"), corrects: statement.id },
    });
  return (
    <FormDialog
      key={statement.id}
      opener="Correct the statement"
      title="Correct the statement"
      submit={happened ? "It happened after all" : "It did not happen after all"}
      done="Corrected"
      onSubmit={correct}
    >
      <p>
        {statement.author} stated that it {happened ? "did not happen" : "happened"}. That stays on record, and yours
        counts in its place.
      </p>
      <TextArea name="note" label="How do you know?" hint="This is signed into the evidence." required />
    </FormDialog>
  );
}

/** Claimed actions, each with what has been said about it. */
export function Dispatches({ permits }: { permits: PermitFragment[] }) {
  return permits.map((permit) => (
    <div key={permit.id} className="stack">
      <Action proposal={permit.proposal} effect={permit.effect} />
      <Receipts permit={permit} />
      <CorrectDialog permit={permit} />
    </div>
  ));
}

/** The dispatches that keep a piece of work from running again, and then those that a person has looked into. */
export function PieceDispatches({ permits }: { permits: PermitFragment[] }) {
  const groups = {
    "Nothing in this piece of work can run again until it is known whether this happened:": permits.filter(
      ({ unresolved }) => unresolved,
    ),
    "This was also dispatched in this piece of work:": permits.filter(({ unresolved }) => !unresolved),
  };
  return Object.entries(groups).map(
    ([title, group]) =>
      group.length > 0 && (
        <div key={title} className="stack">
          <p>{title}</p>
          <Dispatches permits={group} />
        </div>
      ),
  );
}

/** Who confirmed the earlier claim of an action that is now held, and when. */
export function Repeat({ earlier }: { earlier: PermitFragment & { run: { factory: { name: string } } } }) {
  const confirmed = earlier.outcome !== "FAILED" && earlier.receipts.findLast(({ status }) => status === "SUCCEEDED");
  return (
    <>
      <Notice tone={confirmed ? "bad" : "warn"}>
        <p className="text">
          {confirmed ? (
            <>
              <strong>
                {authorOf(confirmed)} confirmed on {dateOf(confirmed.createdAt)} that this has already been done.
              </strong>{" "}
              Approve it only to have it done again.
            </>
          ) : (
            "This was held as a repeat, but the earlier action has since been found not to have happened."
          )}{" "}
          <Link href={pathsOf(earlier.run.factory.name).run(earlier.run.id)}>See its run</Link>
        </p>
      </Notice>
      <h4>What was said of the earlier one</h4>
      <Receipts permit={earlier} />
      <CorrectDialog permit={earlier} />
      <h4>What is asked for now</h4>
    </>
  );
}
