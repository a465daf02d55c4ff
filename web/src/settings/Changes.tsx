import type { ChangeFragment } from "../api/generated/graphql";
import { Status } from "../ui/Badge";
import { Notice } from "../ui/Notice";

interface Props {
  changes: ChangeFragment[];
  textChanged: boolean;
}

/** The differences in meaning between two definitions, after what the server doubts in the later one. */
export function Changes({ warnings = [], ...difference }: Props & { warnings?: string[] }) {
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          <p className="text">{warning}</p>
        </Notice>
      ))}
      <ChangeList {...difference} />
    </>
  );
}

function ChangeList({ changes, textChanged }: Props) {
  if (changes.length === 0)
    return <p className="muted">{textChanged ? "Only comments or layout change." : "Nothing changes."}</p>;
  return (
    <ul className="changes">
      {changes.map(({ path, kind, before, after }) => (
        <li key={path}>
          <p className="row">
            <Status of={kind} /> <code>{path}</code>
          </p>
          {before && <del>{before}</del>}
          {after && <ins>{after}</ins>}
        </li>
      ))}
    </ul>
  );
}
