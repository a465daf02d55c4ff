import { reveal } from "../text/reveal";

/** What a grant covers, with nothing in it hidden. Its commands stand between backticks, which stay in the text. */
export function Covers({ description }: { description: string }) {
  return (
    <span className="text">
      {reveal(description)
        .split(/(`[^`]*`)/)
        .map((part, i) => (i % 2 === 0 ? part : <code key={i}>{part}</code>))}
    </span>
  );
}
