import { useMutation } from "@tanstack/react-query";
import { FlaskConical, Play } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { SimulatedDocument, SimulateDocument } from "../api/generated/graphql";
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

/** A scenario, and what it is played against: a draft's text, or the number of the current version. */
interface Trial {
  scenario: string;
  against: string | number;
}

function Simulator({ intake, version }: { intake: string; version: number }) {
  const { factory, paths } = usePlace();
  const [draft] = useDraft(factory);
  const [ofDraft, setOfDraft] = useState(true);
  const [written, setWritten] = useStored<string>(`andon.scenario.${factory}`);
  const scenario = written ?? firstScenario(intake);
  const trial: Trial = { scenario, against: draft && ofDraft ? draft.text : version };
  const simulation = useMutation({
    mutationFn({ scenario, against }: Trial) {
      const subject = typeof against === "string" ? { definition: against } : { factory };
      return request(SimulateDocument, { input: { scenario, ...subject } });
    },
  });
  const { error, isPending, variables: played } = simulation;
  const changed = played?.scenario !== scenario ? "scenario" : played.against !== trial.against ? "definition" : null;
  const result = simulation.data?.factorySimulate;
  const faulty = error instanceof ApiError ? error : undefined;
  const runOnCtrlEnter = (event: KeyboardEvent) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && simulation.mutate(trial);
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
            <button className="primary" disabled={isPending} onClick={() => simulation.mutate(trial)}>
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
          {result && <Verdict result={result} changed={changed} />}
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
  const { factory } = usePlace();
  const query = useData(SimulatedDocument, { factory });
  return (
    <ObjectPage what="factory" query={query} pick={(data) => data.factory}>
      {({ workflows, version }) => (
        <Page title="Test factory">
          <Simulator key={factory} version={version} intake={workflows.flatMap(({ intakes }) => intakes)[0] ?? ""} />
        </Page>
      )}
    </ObjectPage>
  );
}
