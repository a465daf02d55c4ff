import { Bot } from "lucide-react";
import { useData } from "../api/cache";
import { AgentsDocument } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { Filter } from "../ui/filters";
import { Empty } from "../ui/Loaded";
import { ObjectPage } from "../ui/ObjectPage";
import { Page, Section } from "../ui/Page";
import { useSearch } from "../ui/search";
import { AgentPanel } from "./AgentPanel";
import { InstallDialog } from "./InstallDialog";
import { Notes } from "./Notes";

export function AgentsScreen() {
  const query = useData(AgentsDocument, { factory: usePlace().factory });
  const only = useSearch().text("agent");
  return (
    <ObjectPage what="factory" query={query} pick={(data) => data.factory}>
      {(factory) => (
        <Page title="Agents" actions={<InstallDialog factory={factory} templates={query.data?.agentTemplates ?? []} />}>
          {factory.agents.length === 0 ? (
            <Empty icon={Bot} title="No agents yet">
              Without supervisors, stuck work goes straight to a person.
            </Empty>
          ) : (
            <>
              <div className="filters">
                <Filter name="agent" label="Agent" options={factory.agents.map(({ name }) => name)} />
              </div>
              <div className="grid">
                {factory.agents
                  .filter(({ name }) => !only || name === only)
                  .map((agent) => (
                    <AgentPanel
                      key={agent.name}
                      factory={factory}
                      agent={agent}
                      providers={query.data?.providers ?? []}
                    />
                  ))}
              </div>
            </>
          )}
          <Section
            title="Memory"
            about="Notes that agents and stations read. They have versions of their own, outside the definition."
          >
            <Notes factory={factory.name} notes={factory.memory} />
          </Section>
        </Page>
      )}
    </ObjectPage>
  );
}
