import { useMutation } from "@tanstack/react-query";
import { FlaskConical, Play } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { IntakesDocument, SimulateDocument } from "../api/generated/graphql";
import { ApiError, request } from "../api/request";
import { usePlace } from "../app/paths";
import { Editor } from "../editor/Editor";
import { yamlLanguage } from "../editor/yaml";
import { useDraft } from "../settings/draft";
import { Checkbox } from "../ui/fields";
import { Empty, Loading } from "../ui/Loaded";
import { ErrorNotice } from "../ui/Notice";
import { ObjectPage } from "../ui/ObjectPage";
import { Page } from "../ui/Page";
import { useStored } from "../ui/stored";
import { PathView } from "./PathView";
import { Verdict } from "./Verdict";

const firstScenario = (intake: string) => `# What if every run at ${intake} fails?
items:
  - {key: trial, intake: ${intake}}

results:
  ${intake}:
    - {fail: RUNTIME_ERROR, takes: 5m, times: always}
`;

function Simulator({ intake }: { intake: string }) {
  const { factory, paths } = usePlace();
  const [draft] = useDraft(factory);
  const [ofDraft, setOfDraft] = useState(true);
  const [written, setWritten] = useStored<string>(`andon.scenario.${factory}`);
  const scenario = written ?? firstScenario(intake);
  const subject = draft && ofDraft ? { definition: draft.text } : { factory };
  const simulation = useMutation({ mutationFn: () => request(SimulateDocument, { input: { scenario, ...subject } }) });
  const { error, isPending } = simulation;
  const result = simulation.data?.factorySimulate;
  const faulty = error instanceof ApiError ? error : undefined;
  const runOnCtrlEnter = (event: KeyboardEvent) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && simulation.mutate();
  return (
    <>
      <div className="simulator">
        <div className="stack" onKeyDown={runOnCtrlEnter}>
          <Editor
            label="Scenario"
            language={yamlLanguage}
            text={scenario}
            onChange={setWritten}
            faults={faulty?.document === "scenario" ? faulty.faults : undefined}
          />
          <div className="row">
            <button className="primary" disabled={isPending} onClick={() => simulation.mutate()}>
              <Play /> Run the scenario
            </button>
            {draft && (
              <Checkbox
                label="On my draft of the definition"
                checked={ofDraft}
                onChange={(event) => setOfDraft(event.target.checked)}
              />
            )}
          </div>
        </div>
        <div className="stack" aria-live="polite">
          {faulty?.document === "definition" && (
            <Link href={paths.settings}>The draft has faults. Mend them in Settings.</Link>
          )}
          <ErrorNotice error={error} />
          {isPending && <Loading />}
          {result && <Verdict result={result} />}
          {simulation.isIdle && (
            <Empty icon={FlaskConical} title="See what happens when things fail">
              A scenario scripts how runs end and what supervisors reply. The real engine plays it in virtual time. No
              model is called, and no live data is touched.
            </Empty>
          )}
        </div>
      </div>
      {result && <PathView key={simulation.submittedAt} result={result} />}
    </>
  );
}

export default function SimulationScreen() {
  const query = useData(IntakesDocument, { factory: usePlace().factory });
  return (
    <ObjectPage what="factory" query={query} pick={({ factory }) => factory}>
      {({ workflows }) => (
        <Page title="Test factory">
          <Simulator intake={workflows.flatMap(({ intakes }) => intakes)[0] ?? ""} />
        </Page>
      )}
    </ObjectPage>
  );
}
