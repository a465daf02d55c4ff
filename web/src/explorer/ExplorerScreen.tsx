import { autocompletion, closeBrackets } from "@codemirror/autocomplete";
import { json } from "@codemirror/lang-json";
import { useQuery } from "@tanstack/react-query";
import { graphql } from "cm6-graphql";
import {
  buildClientSchema,
  getIntrospectionQuery,
  OperationTypeNode,
  type GraphQLSchema,
  type IntrospectionQuery,
} from "graphql";
import { Play, Square } from "lucide-react";
import { useMemo, useState, type KeyboardEvent } from "react";
import { readOnce } from "../api/cache";
import { ApiError, post } from "../api/request";
import { Editor } from "../editor/Editor";
import { isRepeatClick } from "../ui/action";
import { SelectField } from "../ui/fields";
import { Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { useStored } from "../ui/stored";
import { Reference } from "./Reference";
import { operationNames, useOperation } from "./useOperation";

const jsonLanguage = json();

const firstQuery = `# This runs as you, on live data. Ctrl+Space completes; Ctrl+Enter runs.
{
  decisions(last: 3) {
    nodes {
      tier
      action
      reason
      card { title }
    }
  }
}
`;

async function readSchema(): Promise<GraphQLSchema> {
  const { data, errors } = await post<IntrospectionQuery>(getIntrospectionQuery(), {});
  if (!data) throw new ApiError(errors?.[0] ?? { message: "The server sent no schema." });
  return buildClientSchema(data);
}

function Explorer({ schema }: { schema: GraphQLSchema }) {
  const language = useMemo(() => [graphql(schema), autocompletion(), closeBrackets()], [schema]);
  const [query, setQuery] = useStored<string>("andon.explorer.query");
  const [variables, setVariables] = useStored<string>("andon.explorer.variables");
  const operation = useOperation();
  const names = useMemo(() => operationNames(query ?? firstQuery), [query]);
  const [chosen, setChosen] = useState<string>();
  const name = names.find((each) => each === chosen) ?? names[0];
  const run = () => operation.run(query ?? firstQuery, variables ?? "", name);
  const runOnCtrlEnter = (event: KeyboardEvent) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat && run();
  const mutating = operation.running === OperationTypeNode.MUTATION;
  const stoppable = operation.running !== undefined && !mutating;
  const press = stoppable ? operation.stop : run;
  return (
    <div className="explorer">
      <div className="stack tight" onKeyDown={runOnCtrlEnter}>
        <div className="row spread">
          <h2>Operation</h2>
          {names.length > 1 && (
            <div className="filters end">
              <SelectField
                label="Which"
                options={[...new Set(names)]}
                value={name}
                onChange={(event) => setChosen(event.target.value)}
              />
            </div>
          )}
          <button className="primary" disabled={mutating} onClick={(click) => isRepeatClick(click) || press()}>
            {stoppable ? <Square /> : <Play />} {stoppable ? "Stop" : "Run"}
          </button>
        </div>
        <Editor label="Operation" language={language} text={query ?? firstQuery} onChange={setQuery} />
        <h2>Variables</h2>
        <Editor label="Variables" language={jsonLanguage} text={variables ?? "{}"} onChange={setVariables} />
      </div>
      <div className="stack tight">
        <div className="row spread">
          <h2>Reply</h2>
          <small role="status">
            {operation.running && (operation.running === OperationTypeNode.SUBSCRIPTION ? "Listening…" : "Waiting…")}
          </small>
        </div>
        <Editor label="Reply" language={jsonLanguage} text={operation.output} />
      </div>
      <Reference schema={schema} />
    </div>
  );
}

export default function ExplorerScreen() {
  const query = useQuery({ queryKey: ["schema"], queryFn: readSchema, ...readOnce });
  return (
    <Page title="API explorer">
      <Loaded query={query}>{(schema) => <Explorer schema={schema} />}</Loaded>
    </Page>
  );
}
