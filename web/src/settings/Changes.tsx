import type { ChangeFragment } from "../api/generated/graphql";
import { Status } from "../ui/Badge";

/** The differences in meaning between two definitions. */
export function Changes({ changes, textChanged }: { changes: ChangeFragment[]; textChanged: boolean }) {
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
