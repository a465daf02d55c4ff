import { useState, type KeyboardEvent } from "react";
import { readOnce, useData } from "../api/cache";
import { grantScopes } from "../api/enums";
import { GrantOfferDocument, type GrantOfferQuery, type GrantScope } from "../api/generated/graphql";
import { Facts } from "../ui/Facts";
import { Checkbox, SelectField, TextField } from "../ui/fields";
import { Loading } from "../ui/Loaded";
import { ErrorNotice } from "../ui/Notice";
import { count } from "../ui/words";
import { Covers } from "./Covers";

const scopeNames: Record<GrantScope, string> = { RUN: "This run", ORDER: "This order", FACTORY: "The whole factory" };
const lifetimesByHours = { 1: "An hour", 8: "8 hours", 24: "A day", 168: "A week", 720: "30 days" };
const hours = Object.keys(lifetimesByHours) as `${keyof typeof lifetimesByHours}`[];

function Offer({ offer }: { offer: GrantOfferQuery["grantOffer"] }) {
  const tried = `${offer.complete ? "" : "latest "}${count(offer.asked, "call")}`;
  return (
    <>
      <input type="hidden" name="code" value={offer.code} />
      <Facts
        of={{
          Covers: <Covers description={offer.description} />,
          Answers: offer.reasons.join("\n"),
          Matches: `${offer.matched.toLocaleString()} of the ${tried} that a rule has held there`,
          Settles: offer.waiting > 0 && `${count(offer.waiting, "other waiting run")}, within its uses`,
        }}
      />
    </>
  );
}

/** In a choice's other fields Enter sends nothing, so it does not here. */
function holdEnter(event: KeyboardEvent) {
  if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) event.preventDefault();
}

interface Props {
  runId: string;
  inOrder: boolean;
  action: string | undefined;
}

/** The terms of a standing grant, and what it would cover. That is read once, so that it cannot change under the reader. */
export function GrantFields({ runId, inOrder, action }: Props) {
  // A program that tires of waiting for a host ends its run, and the card's retry would ask again.
  const [scope, setScope] = useState<GrantScope>(inOrder && action === "connect" ? "ORDER" : "RUN");
  const [narrow, setNarrow] = useState(false);
  const { data, error } = useData(GrantOfferDocument, { input: { runId, scope, narrow } }, { ...readOnce, gcTime: 0 });
  return (
    <div className="stack" onKeyDown={holdEnter}>
      <div className="columns">
        <SelectField
          name="scope"
          label="For"
          options={grantScopes.filter((each) => inOrder || each !== "ORDER")}
          describe={(each) => scopeNames[each]}
          value={scope}
          onChange={(event) => setScope(event.target.value as GrantScope)}
        />
        <SelectField
          name="hours"
          label="Lasts"
          options={hours}
          describe={(each) => lifetimesByHours[each]}
          defaultValue="24"
        />
        <TextField name="maxUses" label="Most uses" type="number" min={1} max={1_000_000} placeholder="Any number" />
      </div>
      <Checkbox
        name="narrow"
        label="Only this call's own arguments or files"
        checked={narrow}
        onChange={(event) => setNarrow(event.target.checked)}
      />
      <div role="group" aria-label="The grant" aria-live="polite">
        {data ? <Offer offer={data.grantOffer} /> : error ? <ErrorNotice error={error} /> : <Loading />}
      </div>
    </div>
  );
}
