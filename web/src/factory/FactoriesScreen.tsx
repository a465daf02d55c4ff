import { Factory, Plus } from "lucide-react";
import { use } from "react";
import { Link, useLocation } from "wouter";
import { useData } from "../api/cache";
import { FactoriesDocument } from "../api/generated/graphql";
import { CallerContext, useCan } from "../app/caller";
import { pathsOf } from "../app/paths";
import { DefinitionEditor } from "../settings/DefinitionEditor";
import { Badge } from "../ui/Badge";
import { Empty, Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { useSearch } from "../ui/search";
import { Table } from "../ui/Table";
import { Time } from "../ui/Time";
import { CardCounts } from "./CardCounts";

const firstDefinition = `format: 1
name: my-factory

agents:
  lead:
    instructions: Keep the work moving. Retry once with advice, then pass it up.

workflows:
  docs:
    supervisor: {agent: lead}
    intakes: [write]
    stations:
      write: {queue: writer, produces: [draft], next: done}
`;

export default function FactoriesScreen() {
  const query = useData(FactoriesDocument, {});
  const [, navigate] = useLocation();
  const limited = use(CallerContext).factories !== null;
  const canCreate = useCan("ADMINISTER") && !limited;
  if (useSearch().text("new") && canCreate) {
    return (
      <Page title="New factory" parent={{ label: "All factories", href: "/factories" }}>
        <DefinitionEditor
          current={{ name: null, version: 0, definition: firstDefinition }}
          onApplied={(name) => navigate(pathsOf(name).home)}
        />
      </Page>
    );
  }
  const create = canCreate && (
    <Link className="button primary" href="/factories?new=1">
      <Plus /> New factory
    </Link>
  );
  return (
    <Page title="All factories" actions={create}>
      <Loaded query={query}>
        {({ factories }) =>
          factories.nodes.length === 0 ? (
            <Empty icon={Factory} title="No factories yet">
              <code>andon init</code> writes one that runs as it is, and <code>andon apply</code> brings it here.
            </Empty>
          ) : (
            <Table
              label="Factories"
              rows={factories.nodes}
              rowKey={({ name }) => name}
              main="Live cards"
              columns={{
                Factory: ({ name, paused }) => (
                  <>
                    <Link className="names" href={pathsOf(name).home}>
                      {name}
                    </Link>{" "}
                    {paused && <Badge tone="warn">Paused</Badge>}
                  </>
                ),
                "Live cards": ({ occupancy }) => <CardCounts counts={occupancy} />,
                Version: ({ version }) => version,
                Created: ({ createdAt }) => <Time at={createdAt} />,
              }}
            />
          )
        }
      </Loaded>
    </Page>
  );
}
