import { readOnce, useData } from "../api/cache";
import { ObservationDocument } from "../api/generated/graphql";
import { nodeOf } from "../api/node";
import { reveal } from "../text/reveal";
import { Code, Json } from "../ui/Code";
import { ErrorNotice } from "../ui/Notice";

/** Only a bitmap that the agent itself sent is shown, never one that would have to be fetched. */
function sourceOf(image: string): string | undefined {
  if (/^data:image\/(png|jpeg|webp|gif);base64,/.test(image)) return image;
  return /^(iVBOR|\/9j\/)/.test(image) ? `data:image/png;base64,${image}` : undefined;
}

/** What the agent saw when it made an attempt. It is read once, by itself, since a picture is large. */
export function Observation({ attemptId }: { attemptId: string }) {
  const query = useData(ObservationDocument, { id: attemptId }, readOnce);
  if (!query.data) return <ErrorNotice error={query.error} />;
  const seen = nodeOf(query.data)?.observation;
  if (!seen || Object.values(seen).every((part) => part === null)) return <small>The agent sent no observation.</small>;
  const source = seen.image && sourceOf(seen.image);
  return (
    <figure className="observation">
      <figcaption>What the agent saw {seen.url && <code className="text">{reveal(seen.url)}</code>}</figcaption>
      {source && <img src={source} alt="The agent's screenshot" />}
      {seen.image && !source && <small>Its picture is in a form that is not shown here.</small>}
      {seen.text && <Code>{seen.text}</Code>}
      {seen.data !== null && (
        <details open={!seen.text && !source}>
          <summary>Data</summary>
          <Json value={seen.data} />
        </details>
      )}
    </figure>
  );
}
