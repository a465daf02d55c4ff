import { Link } from "wouter";
import type { ItemRowFragment, ItemState, LandingStatus } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { Badge, type Tone } from "../ui/Badge";
import { Labels } from "../ui/Labels";
import { Table } from "../ui/Table";
import { words } from "../ui/words";
import { costIn, inWords, lengthOf, tokensIn, type Amount } from "./effort";

const toneByState: Record<ItemState, Tone> = {
  NEEDS_PERSON: "bad",
  DROPPED: "bad",
  BLOCKED: "warn",
  WORKING: "busy",
  QUEUED: "neutral",
  WAITING: "neutral",
  REPLACED: "accent",
  DONE: "good",
  CANCELLED: "neutral",
};

const landingWords: Record<LandingStatus, string> = {
  LANDED: "landed",
  UNCHANGED: "no change",
  PULL_REQUEST: "pull request",
  CONFLICT: "conflicts",
  BLOCKED: "not landed",
};

export const nameOfState = (state: ItemState) => (state === "NEEDS_PERSON" ? "Needs you" : words(state));

const figure = (amount: Amount) => (amount.text !== null || amount.leftOut > 0) && inWords(amount);

/** Each item by its key, with what it has to say and what it took. */
export function Items({ label, items }: { label: string; items: ItemRowFragment[] }) {
  return (
    <div className="items">
      <Table
        label={label}
        rows={items}
        rowKey={({ id }) => id}
        main="Item"
        columns={{
          Key: ({ key }) => <code className="names">{key}</code>,
          State: (item) => <State item={item} />,
          Item: (item) => <About item={item} />,
          Tokens: ({ effort }) => figure(tokensIn(effort)),
          Cost: ({ effort }) => figure(costIn(effort)),
          Worked: ({ effort }) => effort.runs > 0 && lengthOf(effort.workedSeconds),
        }}
      />
    </div>
  );
}

/** An item that is done says how far its commits have come, once someone has tried to land them. */
function State({ item: { state, landing } }: { item: ItemRowFragment }) {
  const name = state === "DONE" && landing ? `Done, ${landingWords[landing.status]}` : nameOfState(state);
  return <Badge tone={toneByState[state]}>{name}</Badge>;
}

function About({ item: { title, labels, card, gist, covers, landing, inboxEntry } }: { item: ItemRowFragment }) {
  const { paths } = usePlace();
  return (
    <>
      {card ? (
        <Link className="clamp" href={paths.card(card.id)}>
          {title}
        </Link>
      ) : (
        <span className="clamp">{title}</span>
      )}
      <Labels of={labels} list={paths.orders} />
      {covers.length > 0 && <small className="text clamp">Covers {covers.map(({ key }) => key).join(", ")}</small>}
      {gist && <small className={inboxEntry ? "text" : "text clamp"}>{gist}</small>}
      {landing?.url && (
        <small>
          <a href={landing.url} target="_blank" rel="noreferrer">
            Its pull request
          </a>
        </small>
      )}
      {inboxEntry && (
        <small>
          <Link href={`/inbox/${inboxEntry.id}`}>Settle it in the inbox</Link>
        </small>
      )}
    </>
  );
}
