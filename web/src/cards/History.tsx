import { keepPreviousData } from "@tanstack/react-query";
import { useState, type ReactElement } from "react";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { HistoryDocument, type HistoryQuery, type RunLineFragment } from "../api/generated/graphql";
import { nodeOf } from "../api/node";
import type { Paths } from "../app/paths";
import { DecisionStep } from "../decisions/DecisionStep";
import { stopLineOf } from "../runs/guidance";
import { LongText } from "../runs/LongText";
import { Status, toneOf } from "../ui/Badge";
import { Loaded } from "../ui/Loaded";
import { Step, Timeline } from "../ui/Timeline";
import { ActStep } from "./ActStep";

const longestHistory = 500;

interface Props {
  /** Null for what was decided about a whole order. */
  card: { id: string; rootCard: { id: string } } | null;
  workOrderId: string;
  paths: Paths;
  /** How many of the latest steps to show at first. */
  latest: number;
  /** The run and the decision that the screen shows elsewhere. */
  without?: (string | undefined)[];
}

interface Dated {
  at: string;
  step: ReactElement;
}

function RunStep({ run, paths }: { run: RunLineFragment; paths: Paths }) {
  return (
    <Step
      tone={toneOf(run.status)}
      at={run.endedAt ?? run.createdAt}
      title={
        <>
          <Status of={run.status} /> <Link href={paths.run(run.id)}>Run at {run.station}</Link>
        </>
      }
    >
      <LongText>{stopLineOf(run)}</LongText>
    </Step>
  );
}

function stepsOf(data: HistoryQuery, { paths, without = [] }: Props): ReactElement[] {
  const card = nodeOf(data);
  const shown = ({ id }: { id: string }) => !without.includes(id);
  // At one instant a decision comes first, since the run is what it started.
  const steps: Dated[] = [
    ...data.decisions.nodes.filter(shown).map((d) => ({
      at: d.createdAt,
      step: (
        <DecisionStep
          key={d.id}
          decision={d}
          paths={paths}
          about={d.card?.id === card?.id ? undefined : d.card?.title}
        />
      ),
    })),
    // A supervisor's restart is shown by its decision.
    ...(card?.acts ?? []).flatMap((act, i) =>
      act.by ? { at: act.createdAt, step: <ActStep key={`act ${i}`} act={act} /> } : [],
    ),
    ...(card?.runs.nodes ?? [])
      .filter(shown)
      .map((run) => ({ at: run.createdAt, step: <RunStep key={run.id} run={run} paths={paths} /> })),
    ...(card?.refusals ?? []).map(({ createdAt: at, destination, reason }, i) => ({
      at,
      step: (
        <Step key={i} tone="bad" at={at} title={`${destination} refused it`}>
          <p className="text">{reason}</p>
        </Step>
      ),
    })),
  ];
  return steps.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).map(({ step }) => step);
}

/** A card's runs, edits, restarts, signals and refused handoffs, and its piece's decisions, in order. */
export function History(props: Props) {
  const { card, workOrderId, latest } = props;
  const [whole, setWhole] = useState(false);
  const variables = {
    cardId: card?.id ?? workOrderId,
    decisions: { workOrderId, rootCardId: card?.rootCard.id },
    steps: whole ? longestHistory : latest + 2,
  };
  const query = useData(HistoryDocument, variables, { placeholderData: keepPreviousData });
  return (
    <Loaded query={query}>
      {(data) => {
        const steps = stepsOf(data, props);
        if (steps.length === 0) return <p className="muted">Nothing came before this.</p>;
        return (
          <div className="stack tight">
            {!whole && steps.length > latest && (
              <button className="quiet" onClick={() => setWhole(true)}>
                Show earlier steps
              </button>
            )}
            <Timeline>{whole ? steps : steps.slice(-latest)}</Timeline>
          </div>
        );
      }}
    </Loaded>
  );
}
