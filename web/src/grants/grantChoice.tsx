import { grantScopes } from "../api/enums";
import { GrantCreateDocument, type StoppedRunFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { AlsoResumed, type Choice } from "../ui/Choices";
import type { FormValues } from "../ui/formValues";
import { GrantFields } from "./GrantFields";

const hourMs = 3_600_000;

async function confirm(runId: string, values: FormValues) {
  const code = values.optional("code");
  if (!code) throw new Error("nothing was granted, since no grant is shown");
  const input = {
    runId,
    code,
    scope: values.oneOf("scope", grantScopes) ?? "RUN",
    narrow: values.checked("narrow"),
    expiresAt: new Date(Date.now() + Number(values.text("hours")) * hourMs).toISOString(),
    maxUses: values.number("maxUses"),
  };
  const { grantCreate } = await request(GrantCreateDocument, { input });
  return new AlsoResumed(grantCreate.settled.map(({ id }) => id));
}

/** Approves a held call with a standing grant for like ones, where one could cover it. */
export function grantChoices(run: StoppedRunFragment): Choice[] {
  if (!run.grantable) return [];
  const key = `${run.stopContext?.id ?? ""} grant`;
  return [
    {
      key,
      label: "Allow like calls",
      hint: "Let this through, and others like it for a while",
      done: "Granted",
      fields: <GrantFields key={key} runId={run.id} inOrder={run.card !== null} action={run.heldProposal?.action} />,
      onSubmit: (values) => confirm(run.id, values),
    },
  ];
}
