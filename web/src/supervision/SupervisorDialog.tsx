import { SupervisorSetDocument, type LadderFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { EditDialog, type Edit } from "../settings/EditDialog";
import { SelectField, TextField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";

interface Props {
  factory: LadderFragment;
  workflow?: LadderFragment["workflows"][number];
  /** What happens without an agent. */
  none: string;
}

function LimitField({ name, label, limit }: { name: string; label: string; limit: number | null }) {
  return <TextField name={name} label={label} type="number" min={0} required defaultValue={limit ?? ""} />;
}

/** Edits a workflow's supervisor or, with no workflow given, the factory's. */
export function SupervisorDialog({ factory, workflow, none }: Props) {
  const { agent, limitPerPiece } = (workflow ?? factory).supervisor;
  const agents = factory.agents.map(({ name }) => name);
  const whose = workflow ? `supervisor of ${workflow.name}` : "factory supervisor";
  const save = (edit: Edit, values: FormValues) =>
    request(SupervisorSetDocument, {
      input: {
        ...edit,
        ...(workflow ? { workflow: workflow.name } : { limitPerOrder: values.number("perOrder") }),
        agent: values.text("agent"),
        limitPerPiece: values.number("perPiece"),
      },
    });
  return (
    <EditDialog
      factory={factory}
      openerClass={workflow && "quiet"}
      openerLabel={`Edit the ${whose}`}
      title={`The ${whose}`}
      onSubmit={save}
    >
      <SelectField name="agent" label="Agent" none={none} options={agents} defaultValue={agent ?? ""} />
      <div className="columns">
        <LimitField name="perPiece" label="Limit per piece of work" limit={limitPerPiece} />
        {!workflow && (
          <LimitField name="perOrder" label="Limit per work order" limit={factory.supervisor.limitPerOrder} />
        )}
      </div>
    </EditDialog>
  );
}
