import { Download } from "lucide-react";
import { useData } from "../api/cache";
import { DefinitionDocument } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { download } from "../ui/download";
import { Loaded, Missing } from "../ui/Loaded";
import { DefinitionEditor } from "./DefinitionEditor";
import { SettingsPage } from "./SettingsPage";

export default function DefinitionScreen() {
  const query = useData(DefinitionDocument, { factory: usePlace().factory });
  const current = query.data?.factory;
  const save = current && (
    <button onClick={() => download(`${current.name}.yaml`, current.definition)}>
      <Download /> Export
    </button>
  );
  return (
    <SettingsPage actions={save}>
      <Loaded query={query}>
        {({ factory }) => (factory ? <DefinitionEditor current={factory} /> : <Missing what="factory" />)}
      </Loaded>
    </SettingsPage>
  );
}
