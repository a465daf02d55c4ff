import { useData } from "../api/cache";
import { DiffDocument, FactoryRollbackDocument, VersionsDocument } from "../api/generated/graphql";
import { request } from "../api/request";
import { usePlace } from "../app/paths";
import { Badge } from "../ui/Badge";
import { Code } from "../ui/Code";
import { List } from "../ui/List";
import { Loaded, Missing } from "../ui/Loaded";
import { useSearch } from "../ui/search";
import { Time } from "../ui/Time";
import { Changes } from "./Changes";
import { EditDialog } from "./EditDialog";
import { SettingsPage } from "./SettingsPage";

const versionsPerPage = 10;

function RollbackPreview({ definition }: { definition: string }) {
  const query = useData(DiffDocument, { definition, factory: usePlace().factory }, { gcTime: 0 });
  return <Loaded query={query}>{({ factoryDiff }) => <Changes {...factoryDiff} />}</Loaded>;
}

export function VersionsScreen() {
  const { factory } = usePlace();
  const query = useData(VersionsDocument, { factory, ...useSearch().window("newest", versionsPerPage) });
  const current = query.data?.factory?.version ?? 0;
  return (
    <SettingsPage>
      <List query={query} pick={(data) => data.factory?.versions} from="newest" empty={<Missing what="factory" />}>
        {(versions) =>
          versions.map(({ version, author, createdAt, definition, changes }) => (
            <section key={version} className="panel stack" aria-label={`Version ${version}`}>
              <div className="row">
                <h2>Version {version}</h2>
                {version === current && <Badge tone="good">Current</Badge>}
                <small>
                  {author} · <Time at={createdAt} />
                </small>
                {version !== current && (
                  <EditDialog
                    factory={{ name: factory, version: current }}
                    opener="Roll back to this"
                    openerClass="end"
                    title={`Roll back to version ${version}?`}
                    submit="Roll back"
                    done="Rolled back"
                    onSubmit={(edit) => request(FactoryRollbackDocument, { input: { ...edit, version } })}
                  >
                    <p>This makes a new version that equals it. Compared with the current one:</p>
                    <RollbackPreview definition={definition} />
                  </EditDialog>
                )}
              </div>
              {version > 1 && <Changes changes={changes} textChanged />}
              <details>
                <summary>The whole file</summary>
                <Code>{definition}</Code>
              </details>
            </section>
          ))
        }
      </List>
    </SettingsPage>
  );
}
