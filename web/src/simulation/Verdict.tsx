import type { SimulationFragment } from "../api/generated/graphql";
import { Badge } from "../ui/Badge";
import { Notice } from "../ui/Notice";
import { Table } from "../ui/Table";
import { count } from "../ui/words";

function headlineOf({ passed, expectations }: SimulationFragment): string {
  const missed = expectations.filter(({ met }) => !met).length;
  if (missed > 0) return `${missed} of ${count(expectations.length, "expectation")} not met`;
  if (!passed) return "It did not finish";
  return expectations.length > 0 ? "Every expectation was met" : "The scenario expects nothing in particular";
}

interface Props {
  result: SimulationFragment;
  /** What is no longer as it was when the result was made. */
  changed: "scenario" | "definition" | null;
}

export function Verdict({ result, changed }: Props) {
  const { passed, summary, notes, expectations } = result;
  return (
    <>
      {changed ? (
        <Notice tone="warn">
          <h2>The {changed} has changed</h2>
          <p>What is shown is from before that. Run the scenario again for a verdict.</p>
        </Notice>
      ) : (
        <Notice tone={!passed ? "bad" : expectations.length > 0 ? "good" : "busy"}>
          <h2>{headlineOf(result)}</h2>
          <p className="text">{summary}</p>
        </Notice>
      )}
      {expectations.length > 0 && (
        <Table
          label="Expectations"
          rows={expectations}
          rowKey={({ subject }) => subject}
          main="Expected"
          columns={{
            About: ({ subject, met }) => (
              <Badge
                tone={changed ? "neutral" : met ? "good" : "bad"}
              >{`${subject}: ${met ? "met" : "not met"}`}</Badge>
            ),
            Expected: ({ expected, actual, met }) => (
              <>
                {expected} {!met && <small className="text clamp">Actual: {actual}</small>}
              </>
            ),
          }}
        />
      )}
      {notes.map((note) => (
        <small key={note} className="text">
          {note}
        </small>
      ))}
    </>
  );
}
