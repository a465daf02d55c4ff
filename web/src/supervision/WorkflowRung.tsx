import { failureClasses } from "../api/enums";
import {
  SpecialistSetDocument,
  SupervisorSetDocument,
  type FailureClass,
  type LadderFragment,
} from "../api/generated/graphql";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { editOf } from "../settings/edit";
import { FormDialog } from "../ui/Dialog";
import { OpenedAt, SelectField, TextField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { count, words } from "../ui/words";
import { AgentName } from "./AgentName";

interface Props {
  factory: LadderFragment;
  workflow: LadderFragment["workflows"][number];
}

function SupervisorDialog({ factory, workflow }: Props) {
  const { agent, limitPerPiece } = workflow.supervisor;
  const save = (values: FormValues) =>
    request(SupervisorSetDocument, {
      input: {
        ...editOf(factory.name, values),
        workflow: workflow.name,
        agent: values.text("agent"),
        limitPerPiece: values.number("perPiece"),
      },
    });
  return (
    <FormDialog
      opener="Edit"
      openerClass="quiet"
      openerLabel={`Edit the supervisor of ${workflow.name}`}
      title={`The supervisor of ${workflow.name}`}
      submit="Save"
      done="Saved as a new version"
      onSubmit={save}
    >
      <OpenedAt version={factory.version} />
      <SelectField
        name="agent"
        label="Agent"
        none="None: decisions pass up"
        options={factory.agents.map(({ name }) => name)}
        defaultValue={agent ?? ""}
      />
      <TextField
        name="perPiece"
        label="Limit per piece of work"
        type="number"
        min={0}
        required
        defaultValue={limitPerPiece}
      />
    </FormDialog>
  );
}

/** Edits the specialist for a class or, with no class given, adds one. */
function SpecialistDialog({ factory, workflow, failureClass }: Props & { failureClass?: FailureClass }) {
  const agentFor = (wanted?: FailureClass) => workflow.specialists.find((s) => s.failureClass === wanted)?.agent;
  const classes = failureClass ? [failureClass] : failureClasses.filter((candidate) => !agentFor(candidate));
  const [firstClass] = classes;
  if (!firstClass) return null;
  const save = (values: FormValues) =>
    request(SpecialistSetDocument, {
      input: {
        ...editOf(factory.name, values),
        workflow: workflow.name,
        failureClass: values.oneOf("class", failureClasses) ?? firstClass,
        agent: values.optional("agent"),
      },
    });
  const title = failureClass
    ? `Edit the ${failureClass.toLowerCase()} specialist of ${workflow.name}`
    : `Add a specialist to ${workflow.name}`;
  return (
    <FormDialog
      opener={failureClass ? "Edit" : "Add a specialist"}
      openerClass="quiet"
      openerLabel={title}
      title={title}
      submit="Save"
      done="Saved as a new version"
      onSubmit={save}
    >
      <OpenedAt version={factory.version} />
      {!failureClass && <SelectField name="class" label="Failure class" options={classes} describe={words} />}
      <SelectField
        name="agent"
        label="Agent"
        none={failureClass ? "None: remove this specialist" : "Choose one"}
        options={factory.agents.map(({ name }) => name)}
        defaultValue={agentFor(failureClass)}
        required={!failureClass}
      />
    </FormDialog>
  );
}

/** One workflow's supervisor and specialists. */
export function WorkflowRung(props: Props) {
  const { factory, workflow } = props;
  const canEdit = useCan("ADMINISTER");
  return (
    <section className="panel stack tight" aria-label={`Supervision of ${workflow.name}`}>
      <div className="row spread">
        <h3>{workflow.name}</h3>
        <small>Asked at most {count(workflow.supervisor.limitPerPiece, "time")} per piece</small>
      </div>
      <ul className="roster">
        <li>
          <span className="muted">Supervisor</span>
          <AgentName factory={factory} name={workflow.supervisor.agent} none="None: decisions pass up" />
          {canEdit && <SupervisorDialog {...props} />}
        </li>
        {workflow.specialists.map(({ failureClass, agent }) => (
          <li key={failureClass}>
            <span className="muted">{words(failureClass)}</span>
            <AgentName factory={factory} name={agent} none={agent} />
            {canEdit && <SpecialistDialog {...props} failureClass={failureClass} />}
          </li>
        ))}
      </ul>
      {canEdit && <SpecialistDialog {...props} />}
    </section>
  );
}
