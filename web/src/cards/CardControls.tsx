import {
  CardEditDocument,
  CardEscalateDocument,
  CardSignalDocument,
  type CardLineFragment,
} from "../api/generated/graphql";
import { formatJson } from "../api/json";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { ChoiceDialog } from "../ui/ChoiceDialog";
import { Json } from "../ui/Code";
import { FormDialog } from "../ui/Dialog";
import { OpenedAt, TextArea, TextField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { dropChoice, restartChoice } from "./cardChoices";

/** What the caller may do to a live card. */
export function CardControls({ card }: { card: CardLineFragment & { input: unknown; version: number } }) {
  const [canOperate, canSignal] = [useCan("OPERATE"), useCan("ORDER")];
  if (card.status === "DONE" || card.status === "DROPPED") return null;
  const cardId = card.id;
  const edit = (values: FormValues) =>
    request(CardEditDocument, {
      input: {
        cardId,
        expectedVersion: values.expectedVersion,
        title: values.text("title"),
        input: values.json("input", "The input"),
      },
    });
  const escalate = (values: FormValues) =>
    request(CardEscalateDocument, { input: { cardId, reason: values.text("reason") } });
  const signal = (values: FormValues) =>
    request(CardSignalDocument, {
      input: { cardId, signal: values.text("signal"), data: values.json("data", "The data") },
    });
  return (
    <>
      {canSignal && card.status === "WAITING" && (
        <FormDialog opener="Send signal" title="Send a signal" submit="Send" done="Sent" onSubmit={signal}>
          <p className="text">{card.statusReason}</p>
          <TextField name="signal" label="Signal" required />
          <TextArea name="data" label="Data, as JSON (optional)" className="mono" />
        </FormDialog>
      )}
      {canOperate && (
        <>
          <FormDialog opener="Edit" title="Edit the card" submit="Save" done="Saved" onSubmit={edit}>
            <OpenedAt version={card.version}>
              <p className="text">{card.title}</p>
              <Json value={card.input} />
            </OpenedAt>
            <TextField name="title" label="Title" defaultValue={card.title} required />
            <TextArea
              name="input"
              label="Input, as JSON"
              className="mono"
              rows={8}
              defaultValue={card.input === null ? "" : formatJson(card.input)}
            />
            <p className="muted">If the card is running, that run is superseded and the card waits to be restarted.</p>
          </FormDialog>
          <FormDialog
            opener="Escalate"
            title="Escalate the card"
            submit="Escalate"
            done="Escalated"
            onSubmit={escalate}
          >
            <p>It goes to the workflow rung, or one rung above its pending decision.</p>
            <TextArea name="reason" label="Why?" required />
          </FormDialog>
          <ChoiceDialog choice={restartChoice(cardId)} />
          <ChoiceDialog choice={dropChoice(cardId)} />
        </>
      )}
    </>
  );
}
