import { Cog, Hourglass, ShieldCheck, Split, Users, type LucideIcon } from "lucide-react";
import { useId, useMemo, type ReactNode } from "react";
import type { StationKind, WorkflowFragment } from "../api/generated/graphql";
import type { Tone } from "../ui/Badge";
import { layOut, type Station } from "./layout";

const icons: Record<StationKind, LucideIcon> = { WORKER: Cog, CREW: Users, WAIT: Hourglass, CALL: Split };

function describe({ kind, roster, signal }: Station): string {
  if (kind === "WAIT") return `waits for ${signal ?? ""}`;
  return kind === "CALL" ? "calls and waits" : roster.join(", ");
}

interface Props {
  workflow: WorkflowFragment;
  stationHeight: number;
  /** What stands at a station or an exit, by its route. */
  contentOf: (id: string) => { tone?: Tone; body?: ReactNode };
  /** Whether to pick out the arrow between two of those. */
  isTaken?: (from: string, to: string) => boolean;
}

export function WorkflowGraph({ workflow, stationHeight, contentOf, isTaken }: Props) {
  const marker = useId();
  const { width, height, boxes, arrows } = useMemo(
    () => layOut(workflow, { width: 190, height: stationHeight }),
    [workflow, stationHeight],
  );
  return (
    <section className="panel workflow" aria-label={`Workflow ${workflow.name}`}>
      <h2>{workflow.name}</h2>
      <div className="graph-scroll" tabIndex={0}>
        <div className="graph" style={{ width, height }}>
          <svg
            width={width}
            height={height}
            role="img"
            aria-label={arrows.map(({ from, to }) => `${from} to ${to}`).join("; ")}
          >
            <marker
              id={marker}
              viewBox="0 0 8 8"
              refX="8"
              refY="4"
              markerWidth="8"
              markerHeight="8"
              markerUnits="userSpaceOnUse"
              orient="auto"
            >
              <path d="M0 0 8 4 0 8z" />
            </marker>
            {arrows.map(({ from, to, kind, path }) => (
              <path
                key={from + to + kind}
                className={`arrow ${kind}`}
                data-taken={isTaken?.(from, to)}
                d={path}
                markerEnd={`url(#${marker})`}
              />
            ))}
          </svg>
          {boxes.map(({ id, station, ...place }) => {
            const { tone, body } = contentOf(id);
            if (!station) {
              return (
                <div key={id} className="exit" style={place}>
                  {id}
                </div>
              );
            }
            const Icon = icons[station.kind];
            return (
              <div
                key={id}
                role="group"
                aria-label={`Station ${id}`}
                className="station"
                data-tone={tone}
                style={place}
              >
                <h3>
                  <Icon /> <span className="clip">{station.name}</span>
                  {station.policy && (
                    <ShieldCheck role="img" aria-hidden={false} aria-label={`Gated by ${station.policy}`} />
                  )}
                  {workflow.intakes.includes(id) && <small className="end">intake</small>}
                </h3>
                <small className="clip">{describe(station)}</small>
                {body}
              </div>
            );
          })}
        </div>
      </div>
    </section>
  );
}

export function GraphLegend() {
  return (
    <p className="row legend">
      {Object.entries({ next: "Next", route: "Route", call: "Call" }).map(([kind, label]) => (
        <small key={kind}>
          <svg width="26" height="6" aria-hidden>
            <path className={`arrow ${kind}`} d="M0 3H26" />
          </svg>
          {label}
        </small>
      ))}
    </p>
  );
}
