import { decisionActions } from "../api/enums";
import {
  AgentSetDocument,
  type AgentFragment,
  type DecisionAction,
  type LadderFragment,
  type ModelSource,
} from "../api/generated/graphql";
import { request } from "../api/request";
import { EditDialog, type Edit } from "../settings/EditDialog";
import { Badge } from "../ui/Badge";
import { Facts } from "../ui/Facts";
import { Checkbox, TextArea, TextField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { NamesField } from "../ui/NamesField";
import { Notice } from "../ui/Notice";
import { words } from "../ui/words";

interface Props {
  factory: LadderFragment;
  agent: AgentFragment;
  providers: string[];
}

const sources: Record<ModelSource, string> = {
  AGENT: "Set on this agent",
  FACTORY: "From the factory's default",
  ORGANIZATION: "From the organization's default",
};

function rolesOf({ factory, agent: { name } }: Props): string[] {
  const roles = [
    factory.supervisor.agent === name && "Factory supervisor",
    factory.planner.agent === name && "Planner",
    ...factory.workflows.flatMap((workflow) => [
      workflow.supervisor.agent === name && `Supervisor of ${workflow.name}`,
      ...workflow.specialists.map((s) => s.agent === name && `${words(s.failureClass)} specialist of ${workflow.name}`),
    ]),
  ];
  return roles.filter((role) => role !== false);
}

function readAction(name: string): DecisionAction {
  const action = decisionActions.find((candidate) => candidate === name.toUpperCase());
  if (!action) throw new Error(`"${name}" is not an action. The actions are ${decisionActions.join(", ")}.`);
  return action;
}

/** Says which of the models' providers the server lacks, if any. */
function doubtProviders(models: string[], providers: string[]): string | undefined {
  const named = new Set(models.flatMap((model) => /^[^/]+(?=\/)/.exec(model) ?? []));
  const missing = [...named].filter((provider) => !providers.includes(provider));
  if (missing.length === 0) return undefined;
  return `This server has no provider named ${missing.join(" or ")}, so calls to it fail. It has ${providers.join(", ")}.`;
}

function AgentDialog({ factory, agent, providers }: Props) {
  const save = (edit: Edit, values: FormValues) =>
    request(AgentSetDocument, {
      input: {
        ...edit,
        name: agent.name,
        instructions: values.verbatim("instructions"),
        models: values.list("models"),
        memory: values.list("memory"),
        prefer: values.list("prefer").map(readAction),
        enabled: values.checked("enabled"),
      },
    });
  return (
    <EditDialog factory={factory} openerLabel={`Edit ${agent.name}`} title={`Edit ${agent.name}`} onSubmit={save}>
      <TextArea name="instructions" label="Instructions" rows={6} defaultValue={agent.instructions} />
      <NamesField
        name="models"
        label="Model, then its fallbacks"
        hint="Each is PROVIDER/MODEL, or rules. Leave it empty for the factory's, or else the organization's."
        defaultValue={agent.models.join(", ")}
        doubt={(models) => doubtProviders(models, providers)}
      />
      <TextField
        name="memory"
        label="Memory notes"
        hint="Their names, with commas between."
        defaultValue={agent.memory.join(", ")}
      />
      <TextField
        name="prefer"
        label="Order of preference"
        hint="The rules model takes the first of these that is on offer."
        defaultValue={agent.prefer.join(", ")}
      />
      <Checkbox name="enabled" label="Enabled" defaultChecked={agent.enabled} />
    </EditDialog>
  );
}

export function AgentPanel(props: Props) {
  const { agent, providers } = props;
  const doubt = doubtProviders(agent.effectiveModels, providers);
  return (
    <section className="panel stack" aria-label={`Agent ${agent.name}`}>
      <div className="row">
        <h2>{agent.name}</h2>
        {!agent.enabled && <Badge tone="warn">Disabled</Badge>}
        <div className="end">
          <AgentDialog {...props} />
        </div>
      </div>
      {doubt && <Notice tone="warn">{doubt}</Notice>}
      <blockquote className="text" tabIndex={0}>
        {agent.instructions}
      </blockquote>
      <Facts
        of={{
          "On the ladder": rolesOf(props).join("\n"),
          Model: (
            <>
              <code>{agent.effectiveModels.join(", ")}</code> <small>· {sources[agent.modelSource]}</small>
            </>
          ),
          Prefers: agent.effectiveModels.includes("rules") && agent.prefer.map(words).join(", "),
          Memory: agent.memory.join(", "),
          Instructions: `Version ${agent.instructionVersion}`,
        }}
      />
    </section>
  );
}
