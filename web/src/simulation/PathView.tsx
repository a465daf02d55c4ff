import { useState } from "react";
import type { SimulationFragment, SimulationStepFragment, SimulationStepKind } from "../api/generated/graphql";
import { Rung } from "../decisions/DecisionStep";
import { rungTones } from "../decisions/wording";
import { GraphLegend, WorkflowGraph } from "../factory/WorkflowGraph";
import type { Tone } from "../ui/Badge";
import { SelectField } from "../ui/fields";
import { Section } from "../ui/Page";
import { words } from "../ui/words";

/** A step, and its place in the whole path. */
type Step = SimulationStepFragment & { number: number };

const marksPerStation = 10;
const stationHeight = 110;

const tones: Partial<Record<SimulationStepKind, Tone>> = {
  COMPLETED: "good",
  MOVED: "good",
  FAILED: "bad",
  REFUSED: "bad",
  STUCK: "bad",
  DROPPED: "bad",
  UNUSABLE: "bad",
  STOPPED: "warn",
  ALERTED: "warn",
  PERSON_ASKED: "warn",
  REPLANNED: "accent",
};

const toneOf = ({ kind, tier }: Step): Tone => tones[kind] ?? (tier ? rungTones[tier] : "neutral");

/** The numbers of the latest steps at a station. */
function Marks({ steps }: { steps: Step[] }) {
  return (
    <p className="marks">
      {steps.slice(-marksPerStation).map((step) => (
        <span key={step.number} data-tone={toneOf(step)} title={step.message}>
          {step.number}
        </span>
      ))}
    </p>
  );
}

/** The path on the workflows' graphs and as a list. Picking a step shows the path as far as that step. */
export function PathView({ result }: { result: SimulationFragment }) {
  const items = [...new Set(result.path.flatMap((step) => step.item ?? []))];
  // The choice is this result's alone, since the next may have no such item.
  const [item, setItem] = useState("");
  const [picked, setPicked] = useState<number>();
  const steps = result.path
    .map((step, i) => ({ ...step, number: i + 1 }))
    .filter((step) => !item || step.item === item);
  const drawn = steps.filter(({ number }) => picked === undefined || number <= picked);
  const visited = new Set(steps.flatMap(({ station }) => station?.split("/")[0] ?? []));

  const filter = items.length > 1 && (
    <div className="filters">
      <SelectField
        label="Item"
        none="All"
        options={items}
        value={item}
        onChange={(event) => {
          setItem(event.target.value);
          setPicked(undefined);
        }}
      />
    </div>
  );
  return (
    <Section
      title="The path"
      about={`${result.elapsed} of virtual time. Pick a step to see the path up to it.`}
      actions={filter || <GraphLegend />}
    >
      <div className="workflows">
        {result.workflows
          .filter(({ name }) => visited.has(name))
          .map((workflow) => (
            <WorkflowGraph
              key={workflow.name}
              workflow={workflow}
              stationHeight={stationHeight}
              isTaken={(from, to) =>
                drawn.some((step) => step.kind === "MOVED" && step.station === from && step.destination === to)
              }
              contentOf={(id) => {
                const here = drawn.filter(({ station }) => station === id);
                const last = here.at(-1);
                return { tone: last && toneOf(last), body: <Marks steps={here} /> };
              }}
            />
          ))}
      </div>
      <ol className="path" aria-label="Steps">
        {steps.map((step) => (
          <li key={step.number}>
            <button
              aria-pressed={step.number === picked}
              onClick={() => setPicked(step.number === picked ? undefined : step.number)}
            >
              <span className="marks">
                <span data-tone={toneOf(step)}>{step.number}</span>
              </span>
              <small>{step.elapsed}</small>
              <small className="clip">{[step.item, step.station].filter(Boolean).join(" · ") || "the order"}</small>
              <span>{step.tier ? <Rung tier={step.tier} /> : words(step.kind)}</span>
              <span className="text">{step.message}</span>
            </button>
          </li>
        ))}
      </ol>
    </Section>
  );
}
