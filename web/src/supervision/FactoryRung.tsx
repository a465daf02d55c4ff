import { autonomies } from "../api/enums";
import { PlannerSetDocument, type Autonomy, type LadderFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { EditDialog, type Edit } from "../settings/EditDialog";
import { Facts } from "../ui/Facts";
import { SelectField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { count, words } from "../ui/words";
import { AgentName } from "./AgentName";
import { SupervisorDialog } from "./SupervisorDialog";

const noSupervisor = "None: decisions pass to a person";

const autonomyHints: Record<Autonomy, string> = {
  OFF: "no replans",
  SUGGEST: "a person asks, and accepts or rejects its items",
  ACT: "the supervisor may ask too, and items start at once",
};

const describeAutonomy = (autonomy: Autonomy) => `${words(autonomy)}: ${autonomyHints[autonomy]}`;

/** The factory's one supervisor, and the planner that it can ask. */
export function FactoryRung({ factory }: { factory: LadderFragment }) {
  const { supervisor, planner } = factory;
  const agents = factory.agents.map(({ name }) => name);
  const setPlanner = (edit: Edit, values: FormValues) =>
    request(PlannerSetDocument, {
      input: {
        ...edit,
        agent: values.text("agent"),
        autonomy: values.oneOf("autonomy", autonomies),
      },
    });
  return (
    <div className="grid">
      <div className="panel stack">
        <div className="row spread">
          <h3>Factory supervisor</h3>
          <SupervisorDialog factory={factory} none={noSupervisor} />
        </div>
        <Facts
          of={{
            Agent: <AgentName factory={factory} name={supervisor.agent} none={noSupervisor} />,
            "Asked at most": `${count(supervisor.limitPerPiece, "time")} per piece, ${supervisor.limitPerOrder ?? 0} per order`,
          }}
        />
      </div>
      <div className="panel stack">
        <div className="row spread">
          <h3>Planner</h3>
          <EditDialog factory={factory} openerLabel="Edit the planner" title="The planner" onSubmit={setPlanner}>
            <SelectField name="agent" label="Agent" none="None" options={agents} defaultValue={planner.agent ?? ""} />
            <SelectField
              name="autonomy"
              label="Autonomy"
              options={autonomies}
              describe={describeAutonomy}
              defaultValue={planner.autonomy}
            />
          </EditDialog>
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
