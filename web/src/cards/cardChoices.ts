import { CardDropDocument, CardRestartDocument } from "../api/generated/graphql";
import { request } from "../api/request";
import type { Choice } from "../ui/Choices";

export function restartChoice(id: string): Choice {
  return {
    key: `${id} restart`,
    label: "Restart",
    hint: "Start the card again at its station, ending any run that it has",
    done: "Restarted",
    onSubmit: () => request(CardRestartDocument, { id }),
  };
}

export function dropChoice(id: string): Choice {
  return {
    key: `${id} drop`,
    label: "Drop",
    hint: "Give up the card and its descendants, for good",
    done: "Dropped",
    danger: true,
    onSubmit: () => request(CardDropDocument, { id }),
  };
}
