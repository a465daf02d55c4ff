import { Link } from "wouter";
import { useData } from "../api/cache";
import { RunDocument, type RunQuery } from "../api/generated/graphql";
import { useCan } from "../app/caller";
import { usePlace } from "../app/paths";
import { verdictOf } from "../decisions/wording";
import { EraseRun, ErasedNotice } from "../erasure/Erasure";
import { Status } from "../ui/Badge";
import { ChoiceDialog } from "../ui/ChoiceDialog";
import { Choices } from "../ui/Choices";
import { Json } from "../ui/Code";
import { Facts } from "../ui/Facts";
import { Pager } from "../ui/List";
import { NotOpen } from "../ui/NotOpen";
import { ObjectPage } from "../ui/ObjectPage";
import { Page, Section } from "../ui/Page";
import { useSearch } from "../ui/search";
import { Time } from "../ui/Time";
import { Step, Timeline } from "../ui/Timeline";
import { describeUsage } from "../ui/usage";
import { words } from "../ui/words";
import { Attempt } from "./Attempt";
import { EvidenceDialog } from "./EvidenceDialog";
import { guidanceFor } from "./guidance";
import { Log } from "./Log";
import { PauseNotice } from "./PauseNotice";
import { pollEveryMs } from "./piece";
import { PreparedInput } from "./PreparedInput";
import { reconcileChoices, recoveryChoices, revokeChoices } from "./runChoices";
import { Stop } from "./Stop";

type Run = NonNullable<RunQuery["run"]>;

const attemptsPerPage = 20;

const mayChange = (run?: Run | null) => Boolean(run && (!run.endedAt || run.unresolvedDispatches.length > 0));

export function RunScreen() {
  const { id, paths } = usePlace();
  const variables = { id, ...useSearch().window("oldest", attemptsPerPage) };
  const query = useData(RunDocument, variables, {
    refetchInterval: ({ state }) => mayChange(state.data?.run) && pollEveryMs,
  });
  const canOperate = useCan("OPERATE");
  const parent = { label: "Runs", href: paths.runs };
  return (
    <ObjectPage what="run" parent={parent} query={query} pick={({ run }) => run}>
      {(run) => (
        <Page
          title={run.kind === "WORKER" ? run.task : `${words(run.kind)}'s run`}
          parent={parent}
          badge={<Status of={run.status} />}
          actions={
            <>
              <EvidenceDialog runId={run.id} />
              {run.endedAt && run.kind === "WORKER" && !run.card && <EraseRun run={run} />}
              {canOperate && revokeChoices(run).map((choice) => <ChoiceDialog key={choice.key} choice={choice} />)}
            </>
          }
        >
          <div className="with-aside">
            <div className="stack loose">
              <ErasedNotice erasure={run.erasure} />
              <Attention run={run} />
              {canOperate && !run.endedAt && <NotOpen controls={["Revoke"]} why={run.revokeRefusal} />}
              {run.kind === "WORKER" && <Log key={run.id} runId={run.id} expected={run.card !== null} />}
              <Attempts run={run} />
              <Records run={run} />
            </div>
            <About run={run} />
          </div>
        </Page>
      )}
    </ObjectPage>
  );
}

/** The stop, and what a person can do about it. */
function Attention({ run }: { run: Run }) {
  const disputed = run.attempts.nodes.flatMap(({ permit }) => (permit?.disputed && !permit.unresolved ? permit : []));
  const choices = [...recoveryChoices(run), ...(useCan("OPERATE") ? disputed.flatMap(reconcileChoices) : [])];
  if (!run.stopContext && choices.length === 0 && run.reconciledDispatches.length === 0) return null;
  const unstopped = choices.length > 0 ? "An action's outcome is not certain" : "What a person has stated";
  return (
    <section
      className="panel stack"
      aria-label="Stop"
      data-tone={run.endedAt || !(run.stopContext || choices.length > 0) ? "neutral" : "warn"}
    >
      <h2>{run.stopContext ? guidanceFor(run).title : unstopped}</h2>
      <Stop run={run} />
      {run.status === "PAUSED" && <PauseNotice factory={run.factory} order={run.card?.workOrder} />}
      {choices.length > 0 && <Choices choices={choices} />}
    </section>
  );
}

function Attempts({ run }: { run: Run }) {
  if (run.kind !== "WORKER") return null;
  const { nodes, pageInfo } = run.attempts;
  return (
    <Section title="Attempts">
      {nodes.length === 0 ? (
        <p className="muted">
          {run.policy ? "It has made no attempt." : "This run has no policy, so its actions do not pass the gate."}
        </p>
      ) : (
        <ol className="stack">
          {nodes.map((attempt) => (
            <Attempt key={attempt.id} attempt={attempt} />
          ))}
        </ol>
      )}
      <Pager page={pageInfo} from="oldest" />
    </Section>
  );
}

function Records({ run }: { run: Run }) {
  return (
    <>
      {(run.kind !== "WORKER" || run.preparedInputs.length > 0) && (
        <Section title="Prepared model inputs">
          {run.preparedInputs.length === 0 ? (
            <p className="muted">No model was called.</p>
          ) : (
            <ol className="stack">
              {run.preparedInputs.map((input, i) => (
                <PreparedInput key={i} input={input} />
              ))}
            </ol>
          )}
        </Section>
      )}
      {run.messages.length > 0 && (
        <Section title="Messages from people">
          <Timeline>
            {run.messages.map(({ kind, author, text, createdAt }, i) => (
              <Step key={i} tone="warn" at={createdAt} title={`${author}: ${words(kind)}`}>
                <p className="text">{text}</p>
              </Step>
            ))}
          </Timeline>
        </Section>
      )}
      {run.artifacts !== null && (
        <Section title="Artifacts">
          <Json value={run.artifacts} />
        </Section>
      )}
    </>
  );
}

function About({ run }: { run: Run }) {
  const { paths } = usePlace();
  return (
    <div className="panel aside">
      <Facts
        of={{
          Task: run.kind !== "WORKER" && run.task,
          Card: run.card && <Link href={paths.card(run.card.id)}>{run.card.title}</Link>,
          Decision: run.decision && <Link href={paths.decision(run.decision.id)}>{verdictOf(run.decision)}</Link>,
          Station: run.station,
          Queue: run.queue,
          Worker: run.worker,
          Policy: run.policy,
          Workspace: run.workspace,
          Guidance: run.guidance,
          Failure: run.failureCode && <code>{run.failureCode}</code>,
          Usage: describeUsage(run.usage),
          Made: <Time at={run.createdAt} />,
          Started: run.startedAt && <Time at={run.startedAt} />,
          Ended: run.endedAt && <Time at={run.endedAt} />,
          ID: <code>{run.id}</code>,
        }}
      />
    </div>
  );
}
