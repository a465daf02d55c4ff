import { failureClasses } from "../api/enums";
import { SpecialistSetDocument, type FailureClass, type LadderFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { EditDialog, type Edit } from "../settings/EditDialog";
import { SelectField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { count, words } from "../ui/words";
import { AgentName } from "./AgentName";
import { SupervisorDialog } from "./SupervisorDialog";

interface Props {
  factory: LadderFragment;
  workflow: LadderFragment["workflows"][number];
}

const noSupervisor = "None: decisions pass up";

/** Edits the specialist for a class or, with no class given, adds one. */
function SpecialistDialog({ factory, workflow, failureClass }: Props & { failureClass?: FailureClass }) {
  const agentFor = (wanted?: FailureClass) => workflow.specialists.find((s) => s.failureClass === wanted)?.agent;
  const classes = failureClass ? [failureClass] : failureClasses.filter((candidate) => !agentFor(candidate));
  const [firstClass] = classes;
  if (!firstClass) return null;
  const save = (edit: Edit, values: FormValues) =>
    request(SpecialistSetDocument, {
      input: {
        ...edit,
        workflow: workflow.name,
        failureClass: values.oneOf("class", failureClasses) ?? firstClass,
        agent: values.optional("agent"),
      },
    });
  const title = failureClass
    ? `Edit the ${failureClass.toLowerCase()} specialist of ${workflow.name}`
    : `Add a specialist to ${workflow.name}`;
  return (
    <EditDialog
      factory={factory}
      opener={failureClass ? "Edit" : "Add a specialist"}
      openerClass="quiet"
      openerLabel={title}
      title={title}
      onSubmit={save}
    >
      {!failureClass && <SelectField name="class" label="Failure class" options={classes} describe={words} />}
      <SelectField
        name="agent"
        label="Agent"
        none={failureClass ? "None: remove this specialist" : "Choose one"}
        options={factory.agents.map(({ name }) => name)}
        defaultValue={agentFor(failureClass)}
        required={!failureClass}
      />
    </EditDialog>
  );
}

/** One workflow's supervisor and specialists. */
export function WorkflowRung(props: Props) {
  const { factory, workflow } = props;
  return (
    <section className="panel stack tight" aria-label={`Supervision of ${workflow.name}`}>
      <div className="row spread">
        <h3>{workflow.name}</h3>
        <small>Asked at most {count(workflow.supervisor.limitPerPiece, "time")} per piece</small>
      </div>
      <ul className="roster">
        <li>
          <span className="muted">Supervisor</span>
          <AgentName factory={factory} name={workflow.supervisor.agent} none={noSupervisor} />
          <SupervisorDialog {...props} none={noSupervisor} />
        </li>
        {workflow.specialists.map(({ failureClass, agent }) => (
          <li key={failureClass}>
            <span className="muted">{words(failureClass)}</span>
            <AgentName factory={factory} name={agent} none={agent} />
            <SpecialistDialog {...props} failureClass={failureClass} />
          </li>
        ))}
      </ul>
      <SpecialistDialog {...props} />
    </section>
  );
}
