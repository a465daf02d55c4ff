import { QueueResumeDocument } from "../api/generated/graphql";
import { request } from "../api/request";
import type { Choice } from "../ui/Choices";

export function resumeQueueChoice(factory: string, queue: string): Choice {
  return {
    key: `${queue} resume`,
    label: "Resume now",
    hint: "Let every card go on. If the cause is still there, the queue is held again",
    done: "Resumed",
    onSubmit: () => request(QueueResumeDocument, { factory, queue }),
  };
}
