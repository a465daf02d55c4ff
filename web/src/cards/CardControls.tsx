import {
  CardEditDocument,
  CardEscalateDocument,
  CardSignalDocument,
  type CardControlsFragment,
} from "../api/generated/graphql";
import { formatJson } from "../api/json";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { ChoiceDialog } from "../ui/ChoiceDialog";
import { Json } from "../ui/Code";
import { FormDialog } from "../ui/Dialog";
import { OpenedAt, SelectField, TextArea, TextField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { NotOpen } from "../ui/NotOpen";
import { dropChoice, restartChoice } from "./cardChoices";

/** Says why controls are missing from a live card. One that has ended has none, as its status shows. */
export function ClosedControls({ card: { controls } }: { card: CardControlsFragment }) {
  if (!useCan("OPERATE") || controls.dropRefusal) return null;
  const refusals = { Edit: controls.editRefusal, Escalate: controls.escalateRefusal, Restart: controls.restartRefusal };
  return [...Map.groupBy(Object.entries(refusals), ([, why]) => why)].map(([why, named]) => (
    <NotOpen key={why} controls={named.map(([name]) => name)} why={why} />
  ));
}

/** What the server says can be done to a card, as far as the caller may. */
export function CardControls({ card }: { card: CardControlsFragment }) {
  const [canOperate, canSignal] = [useCan("OPERATE"), useCan("ORDER")];
  const { editRefusal, escalateRefusal, restartRefusal, dropRefusal, signals } = card.controls;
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
      {canSignal && signals.length > 0 && (
        <FormDialog opener="Send signal" title="Send a signal" submit="Send" done="Sent" onSubmit={signal}>
          <p className="text">{card.statusReason}</p>
          <SelectField
            name="signal"
            label="Signal"
            options={signals}
            hint="One that comes early is kept until a station waits for it."
          />
          <TextArea name="data" label="Data, as JSON (optional)" className="mono" />
        </FormDialog>
      )}
      {canOperate && (
        <>
          {!editRefusal && (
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
              <p className="muted">
                If the card is running, that run is superseded and the card waits to be restarted.
              </p>
            </FormDialog>
          )}
          {!escalateRefusal && (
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
          )}
          {!restartRefusal && <ChoiceDialog choice={restartChoice(cardId)} />}
          {!dropRefusal && <ChoiceDialog choice={dropChoice(cardId)} />}
        </>
      )}
    </>
  );
}
