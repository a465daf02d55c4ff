import { Link } from "wouter";

/** Labels, each of which leads to a list that is narrowed to it. */
export function Labels({ of, list }: { of: string[]; list: string }) {
  if (of.length === 0) return null;
  return (
    <ul className="labels" aria-label="Labels">
      {[...new Set(of)].map((label) => (
        <li key={label}>
          <Link href={`${list}?${new URLSearchParams({ label }).toString()}`}>{label}</Link>
        </li>
      ))}
    </ul>
  );
}
