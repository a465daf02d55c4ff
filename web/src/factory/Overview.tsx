import type { ReactNode } from "react";
import { Link } from "wouter";
import { readRarely, useData } from "../api/cache";
import { cardStatuses } from "../api/enums";
import {
  FactoryCrewDocument,
  FactoryHistoryDocument,
  type FactoryHistoryQuery,
  type OccupancyFragment,
} from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { Badge, toneOf } from "../ui/Badge";
import { Notice } from "../ui/Notice";
import { describeUsage, tokensOf } from "../ui/usage";
import { count, words } from "../ui/words";
import { DayBars } from "./DayBars";

type History = NonNullable<FactoryHistoryQuery["factory"]>["overview"];

const mostRows = 5;
const sum = (amounts: number[]) => amounts.reduce((total, amount) => total + amount, 0);
const narrowed = (list: string, filters: Record<string, string>) =>
  `${list}?${new URLSearchParams(filters).toString()}`;
const showCards = () => document.getElementById("cards")?.scrollIntoView();

function Tile({ title, about, children }: { title: string; about: string; children: ReactNode }) {
  return (
    <section className="panel stack tight" aria-label={title}>
      <div className="row spread">
        <h2>{title}</h2>
        <small>{about}</small>
      </div>
      {children}
    </section>
  );
}

function Rows({ none, children }: { none: string; children: ReactNode[] }) {
  return children.length === 0 ? <p className="muted">{none}</p> : <ul className="tile-rows">{children}</ul>;
}

function WorkDone({ days }: History) {
  const { paths } = usePlace();
  return (
    <Tile title="Work done" about={count(days.length, "day")}>
      <p className="row">
        <Link className="figure" href={`${paths.home}?status=DONE`} onClick={showCards}>
          {count(sum(days.map((day) => day.itemsFinished)), "item")} finished
        </Link>
        <Link href={`${paths.runs}?status=FAILED`}>{count(sum(days.map((day) => day.runsFailed)), "run")} failed</Link>
      </p>
      <DayBars
        tone="good"
        days={days.map(({ since, itemsFinished, runsFailed }) => ({
          since,
          summary: `${count(itemsFinished, "item")} finished, ${count(runsFailed, "run")} failed`,
          amount: itemsFinished,
        }))}
      />
    </Tile>
  );
}

function Spent({ days }: History) {
  const { paths } = usePlace();
  const costs = days.map(({ usage }) => Number(usage.cost ?? 0));
  const tokens = days.map(({ usage }) => tokensOf(usage) ?? 0);
  const cost = sum(costs).toLocaleString(undefined, {
    minimumFractionDigits: 2,
    maximumFractionDigits: sum(costs) < 1 ? 4 : 2,
  });
  const [figure = "None reported", ...rest] = [
    ...(sum(costs) > 0 ? [`Cost ${cost}`] : []),
    ...(sum(tokens) > 0 ? [count(sum(tokens), "token")] : []),
  ];
  const amounts = sum(costs) > 0 ? costs : tokens;
  return (
    <Tile title="Spent" about={`${count(days.length, "day")}, by runs that ended`}>
      <p className="row">
        <Link className="figure" href={paths.orders}>
          {figure}
        </Link>
        <span className="muted">{rest}</span>
      </p>
      <DayBars
        tone="busy"
        days={days.map(({ since, usage }, day) => ({
          since,
          summary: describeUsage(usage),
          amount: amounts[day] ?? 0,
        }))}
      />
    </Tile>
  );
}

function Waiting({ occupancy }: { occupancy: OccupancyFragment[] }) {
  const { paths } = usePlace();
  const waiting = occupancy
    .filter(({ status }) => status !== "RUNNING")
    .toSorted((a, b) => cardStatuses.indexOf(a.status) - cardStatuses.indexOf(b.status) || b.cards - a.cards);
  const rest = sum(waiting.slice(mostRows).map(({ cards }) => cards));
  return (
    <Tile title="Where work waits" about="Now">
      <Rows none="No card waits.">
        {waiting.slice(0, mostRows).map(({ workflow, station, status, cards }) => {
          const href = `${paths.home}?station=${workflow}/${station}&status=${status}`;
          return (
            <li key={href}>
              <Link className="clip" href={href} onClick={showCards}>
                {workflow}/{station}
              </Link>
              <Badge tone={toneOf(status)}>
                {status.toLowerCase()}: {cards.toLocaleString()}
              </Badge>
            </li>
          );
        })}
      </Rows>
      {rest > 0 && <small>And {count(rest, "other card")}</small>}
    </Tile>
  );
}

function Queues() {
  const { factory, paths } = usePlace();
  const { data, error } = useData(FactoryCrewDocument, { factory });
  const present = data?.factory?.workers.filter((worker) => worker.present) ?? [];
  const queues = (data?.factory?.queues ?? [])
    .map((queue) => ({ ...queue, workers: present.filter((worker) => worker.queue === queue.name) }))
    .filter(({ hold, queued, running, workers }) => hold ?? queued + running + workers.length > 0)
    .toSorted((a, b) => Number(b.hold !== null) - Number(a.hold !== null) || b.queued - a.queued);
  return (
    <Tile title="Queues and workers" about="Now">
      <Rows none={data ? "No queue has work or a live worker." : (error?.message ?? "")}>
        {queues.map(({ name, hold, queued, running, workers }) => (
          <li key={name}>
            <Link
              className="clip"
              title={hold?.summary ?? workers.map((worker) => worker.name).join(", ")}
              href={
                hold
                  ? narrowed("/", { factory, kind: "HELD_QUEUE" })
                  : `${paths.runs}?status=${queued ? "QUEUED" : "RUNNING"}`
              }
            >
              {name}
            </Link>
            <small>
              {queued.toLocaleString()} in line, {running.toLocaleString()} at work
            </small>
            {hold && <Badge tone="warn">Held</Badge>}
            <Badge tone={workers.length > 0 ? "good" : "neutral"}>{count(workers.length, "worker")}</Badge>
          </li>
        ))}
      </Rows>
    </Tile>
  );
}

function Failures({ days, failures }: History) {
  const { paths } = usePlace();
  return (
    <Tile title="Commonest failures" about={count(days.length, "day")}>
      <Rows none="No run failed.">
        {failures.map(({ code, runs }) => (
          <li key={code}>
            <Link className="clip" href={narrowed(paths.runs, { failure: code })}>
              {code}
            </Link>
            <small>{count(runs, "run")}</small>
          </li>
        ))}
      </Rows>
    </Tile>
  );
}

function Questions({ days, questions }: History) {
  const { factory } = usePlace();
  return (
    <Tile title="Commonest questions" about={count(days.length, "day")}>
      <Rows none="Nothing needed a person.">
        {questions.slice(0, mostRows).map(({ kind, entries, waiting }) => (
          <li key={kind}>
            <span className="clip">{words(kind)}</span>
            {entries > waiting && (
              <Link href={narrowed("/inbox/settled", { factory, kind })}>
                <small>{(entries - waiting).toLocaleString()} settled</small>
              </Link>
            )}
            {waiting > 0 && (
              <Link href={narrowed("/", { factory, kind })}>
                <Badge tone="warn">{waiting.toLocaleString()} open</Badge>
              </Link>
            )}
          </li>
        ))}
      </Rows>
    </Tile>
  );
}

/** A factory's state at a glance. */
export function Overview({ occupancy }: { occupancy: OccupancyFragment[] }) {
  const { data, error } = useData(FactoryHistoryDocument, { factory: usePlace().factory }, readRarely);
  const history = data?.factory?.overview;
  return (
    <>
      {error && !history && (
        <Notice tone="bad">
          <p>The last days could not be loaded: {error.message}</p>
        </Notice>
      )}
      <div className="overview">
        {history && <WorkDone {...history} />}
        {history && <Spent {...history} />}
        <Waiting occupancy={occupancy} />
        <Queues />
        {history && <Failures {...history} />}
        {history && <Questions {...history} />}
      </div>
    </>
  );
}
