import { OctagonX } from "lucide-react";
import { use, useEffect, useRef } from "react";
import { refresh, useData } from "../api/cache";
import { AllPauseDocument, AllResumeDocument, PauseOfAllDocument } from "../api/generated/graphql";
import { request } from "../api/request";
import { FormDialog } from "../ui/Dialog";
import { dateOf } from "../ui/Time";
import { CallerContext, useCan } from "./caller";

/** No feed tells of a pause that finds no work to stop. */
const readEveryMs = 5_000;

/** The pause of every factory. It is null if there is none, and undefined until that is known. */
export function useAllPause() {
  return useData(PauseOfAllDocument, {}, { refetchOnMount: false }).data?.allPause;
}

function useCanPauseAll(): boolean {
  const unlimited = use(CallerContext).factories === null;
  return useCan("OPERATE") && unlimited;
}

export function StopEverything() {
  const pause = useAllPause();
  if (!useCanPauseAll() || pause) return null;
  return (
    <FormDialog
      opener={
        <>
          <OctagonX /> Stop everything
        </>
      }
      openerClass="stop-everything"
      title="Stop everything?"
      submit="Stop everything"
      danger
      done="Everything is paused"
      onSubmit={() => request(AllPauseDocument, {})}
    >
      <p>
        Every factory is paused at once: no action is permitted, and no work starts. An action that was already claimed
        may still finish. Running cards are superseded, and start again when you resume.
      </p>
    </FormDialog>
  );
}

export function AllPauseBanner() {
  const pause = useData(PauseOfAllDocument, {}, { refetchInterval: readEveryMs }).data?.allPause;
  const canResume = useCanPauseAll();
  const paused = pause === undefined ? undefined : pause !== null;
  const shown = useRef(paused);
  useEffect(() => {
    if (shown.current !== undefined && shown.current !== paused) void refresh();
    shown.current = paused;
  }, [paused]);
  if (!pause) return null;
  return (
    <div className="all-paused">
      <span>
        <OctagonX /> <strong>Everything is paused.</strong> {pause.author} stopped it on{" "}
        <time dateTime={pause.createdAt}>{dateOf(pause.createdAt)}</time>. No action is permitted, and no work starts.
      </span>
      {canResume && (
        <FormDialog
          opener="Resume everything"
          title="Resume everything?"
          submit="Resume"
          done="Resumed"
          onSubmit={() => request(AllResumeDocument, {})}
        >
          <p>
            Work goes on, and actions are permitted again. A factory or an order with a pause of its own stays paused.
          </p>
        </FormDialog>
      )}
    </div>
  );
}
