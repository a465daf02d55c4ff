import type { CardActFragment, CardActKind } from "../api/generated/graphql";
import { Step } from "../ui/Timeline";

const verbs: Record<CardActKind, string> = {
  EDITED: "Edited",
  RESTARTED: "Restarted at",
  SIGNALLED: "Sent the signal",
};

/** An edit, a restart or a signal, in a timeline. */
export function ActStep({ act: { kind, detail, by, createdAt } }: { act: CardActFragment }) {
  const title = [verbs[kind], detail, by && `by ${by}`].filter(Boolean).join(" ");
  return <Step tone="neutral" at={createdAt} title={<span className="text">{title}</span>} />;
}
