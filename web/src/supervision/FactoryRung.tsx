import { autonomies } from "../api/enums";
import {
  PlannerSetDocument,
  SupervisorSetDocument,
  type Autonomy,
  type LadderFragment,
} from "../api/generated/graphql";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { editOf } from "../settings/edit";
import { FormDialog } from "../ui/Dialog";
import { Facts } from "../ui/Facts";
import { OpenedAt, SelectField, TextField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { count, words } from "../ui/words";
import { AgentName } from "./AgentName";

const autonomyHints: Record<Autonomy, string> = {
  OFF: "no replans",
  SUGGEST: "a person asks, and accepts or rejects its items",
  ACT: "the supervisor may ask too, and items start at once",
};

const describeAutonomy = (autonomy: Autonomy) => `${words(autonomy)}: ${autonomyHints[autonomy]}`;

/** The factory's one supervisor, and the planner that it can ask. */
export function FactoryRung({ factory }: { factory: LadderFragment }) {
  const { supervisor, planner, version } = factory;
  const canEdit = useCan("ADMINISTER");
  const agents = factory.agents.map(({ name }) => name);
  const setSupervisor = (values: FormValues) =>
    request(SupervisorSetDocument, {
      input: {
        ...editOf(factory.name, values),
        agent: values.text("agent"),
        limitPerPiece: values.number("perPiece"),
        limitPerOrder: values.number("perOrder"),
      },
    });
  const setPlanner = (values: FormValues) =>
    request(PlannerSetDocument, {
      input: {
        ...editOf(factory.name, values),
        agent: values.text("agent"),
        autonomy: values.oneOf("autonomy", autonomies),
      },
    });
  return (
    <div className="grid">
      <div className="panel stack">
        <div className="row spread">
          <h3>Factory supervisor</h3>
          {canEdit && (
            <FormDialog
              opener="Edit"
              openerLabel="Edit the factory supervisor"
              title="The factory supervisor"
              submit="Save"
              done="Saved as a new version"
              onSubmit={setSupervisor}
            >
              <OpenedAt version={version} />
              <SelectField
                name="agent"
                label="Agent"
                none="None: decisions pass to a person"
                options={agents}
                defaultValue={supervisor.agent ?? ""}
              />
              <div className="columns">
                <TextField
                  name="perPiece"
                  label="Limit per piece of work"
                  type="number"
                  min={0}
                  required
                  defaultValue={supervisor.limitPerPiece}
                />
                <TextField
                  name="perOrder"
                  label="Limit per work order"
                  type="number"
                  min={0}
                  required
                  defaultValue={supervisor.limitPerOrder ?? ""}
                />
              </div>
            </FormDialog>
          )}
        </div>
        <Facts
          of={{
            Agent: <AgentName factory={factory} name={supervisor.agent} none="None: decisions pass to a person" />,
            "Asked at most": `${count(supervisor.limitPerPiece, "time")} per piece, ${supervisor.limitPerOrder ?? 0} per order`,
          }}
        />
      </div>
      <div className="panel stack">
        <div className="row spread">
          <h3>Planner</h3>
          {canEdit && (
            <FormDialog
              opener="Edit"
              openerLabel="Edit the planner"
              title="The planner"
              submit="Save"
              done="Saved as a new version"
              onSubmit={setPlanner}
            >
              <OpenedAt version={version} />
              <SelectField name="agent" label="Agent" none="None" options={agents} defaultValue={planner.agent ?? ""} />
              <SelectField
                name="autonomy"
                label="Autonomy"
                options={autonomies}
                describe={describeAutonomy}
                defaultValue={planner.autonomy}
              />
            </FormDialog>
          )}
        </div>
        <Facts
          of={{
            Agent: <AgentName factory={factory} name={planner.agent} none="None" />,
            Autonomy: describeAutonomy(planner.autonomy),
          }}
        />
      </div>
    </div>
  );
}
