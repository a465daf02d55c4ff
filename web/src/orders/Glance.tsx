import type { ReactNode } from "react";
import { Link } from "wouter";
import type { GlanceFragment, ItemState } from "../api/generated/graphql";
import type { Tone } from "../ui/Badge";
import { CapMeter } from "../ui/CapMeter";
import { Code } from "../ui/Code";
import { Notice } from "../ui/Notice";
import { count } from "../ui/words";
import { costIn, inWords, lengthOf, tokensIn, whatIsLeftOut } from "./effort";
import { Progress } from "./Progress";

export function itemsIn({ states }: GlanceFragment, ...wanted: ItemState[]): number {
  return states.reduce((sum, { state, items }) => sum + (wanted.includes(state) ? items : 0), 0);
}

/** What needs a person, what was done and what it cost. */
export function Glance({ order }: { order: GlanceFragment }) {
  const holds = itemsIn(order, "QUEUED") > 0 ? order.factory.queues.flatMap(({ hold }) => hold ?? []) : [];
  return (
    <div className="stack">
      {order.standstill && (
        <Notice tone="warn">
          <p className="text">{order.standstill.reason}</p>
        </Notice>
      )}
      {order.status === "PAUSED" && (
        <Notice tone="warn">This order is paused. Nothing in it goes on until it is resumed.</Notice>
      )}
      <div className="tiles">
        <Needs order={order} holds={holds.length} />
        <Done order={order} />
        <Cost order={order} />
      </div>
      {holds.map(({ id, summary }) => (
        <Notice key={id} tone="warn">
          <p className="text">{summary}</p>
        </Notice>
      ))}
      {order.concerns.map(({ id, summary }) => (
        <Notice key={id} tone="warn">
          <p className="text">
            {summary} <Link href={`/inbox/${id}`}>Settle it in the inbox</Link>
          </p>
        </Notice>
      ))}
      {order.budgetUse.map(
        ({ cap, warning }) =>
          warning && (
            <Notice key={cap} tone="warn">
              <p>{warning}</p>
            </Notice>
          ),
      )}
      {order.landings.toLand > 0 && !order.erasure && (
        <div className="stack tight">
          <p className="muted">To read the finished work and merge it, run these in its repository:</p>
          <Code>{`andon order diff ${order.id}\nandon order land ${order.id}`}</Code>
        </div>
      )}
    </div>
  );
}

function Tile({ name, figure, tone, children }: { name: string; figure: string; tone?: Tone; children: ReactNode }) {
  return (
    <div className="panel stack tight" role="group" aria-label={name} data-tone={tone ?? "neutral"}>
      <span className="muted">{name}</span>
      <strong>{figure}</strong>
      {children}
    </div>
  );
}

function Needs({ order, holds }: { order: GlanceFragment; holds: number }) {
  const [items, blocked, dropped] = [
    itemsIn(order, "NEEDS_PERSON"),
    itemsIn(order, "BLOCKED"),
    itemsIn(order, "DROPPED"),
  ];
  const needs = [
    items > 0 && count(items, "item"),
    items === 0 && order.concerns.length > 0 && "The order",
    holds > 0 && count(holds, "held queue"),
  ].filter(Boolean);
  return (
    <Tile name="For you" figure={needs.join(", ") || "Nothing"} tone={needs.length > 0 ? "bad" : "good"}>
      {dropped > 0 && <small>{count(dropped, "item")} dropped.</small>}
      {blocked > 0 && <small>{count(blocked, "more item")} blocked by that.</small>}
      {needs.length > 0 && <Link href="/">Open the inbox</Link>}
    </Tile>
  );
}

function Done({ order }: { order: GlanceFragment }) {
  const { met, ordered } = order.progress;
  const counts = Object.entries({
    landed: order.landings.landed,
    "in pull requests": order.landings.pullRequests,
    "not landed": order.landings.toLand,
    working: itemsIn(order, "WORKING"),
    queued: itemsIn(order, "QUEUED"),
    waiting: itemsIn(order, "WAITING"),
  }).flatMap(([name, items]) => (items > 0 ? `${items} ${name}` : []));
  return (
    <Tile name="Done" figure={`${met} of ${ordered}`} tone={met === ordered ? "good" : undefined}>
      <Progress order={order} />
      {counts.length > 0 && <small>{counts.join(", ")}.</small>}
      <small>
        {lengthOf(order.effort.workedSeconds)} of work in {count(order.effort.runs, "run")}, not counting waits.
      </small>
    </Tile>
  );
}

function Cost({ order: { effort, budgetUse } }: { order: GlanceFragment }) {
  const [cost, tokens] = [costIn(effort), tokensIn(effort)];
  const spent = budgetUse.some(({ share }) => share >= 1);
  return (
    <Tile name="Spent" figure={`Cost ${inWords(cost)}`} tone={spent ? "bad" : undefined}>
      <small>
        Tokens: {inWords(tokens)}. {whatIsLeftOut(cost, effort, "cost")} {whatIsLeftOut(tokens, effort, "tokens")}
      </small>
      {budgetUse.map((use) => (
        <CapMeter key={use.cap} use={use} />
      ))}
    </Tile>
  );
}
