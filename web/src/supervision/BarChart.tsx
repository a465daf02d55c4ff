import { Meter, type Part } from "../ui/Meter";

export interface Bar {
  label: string;
  parts: Part[];
  /** The bar's figures, in words. */
  figures: string;
}

const lengthOf = ({ parts }: Bar) => parts.reduce((sum, { amount }) => sum + amount, 0);

/** Bars on one scale, the longest first. */
export function BarChart({ title, bars }: { title: string; bars: Bar[] }) {
  const longest = Math.max(...bars.map(lengthOf));
  return (
    <figure className="panel stack">
      <figcaption>
        <h3>{title}</h3>
      </figcaption>
      <dl className="bars">
        {bars
          .toSorted((a, b) => lengthOf(b) - lengthOf(a))
          .map(({ label, parts, figures }) => (
            <div key={label}>
              <dt className="clip">{label}</dt>
              <dd>
                <Meter parts={parts} whole={longest} label={figures} />
                <small aria-hidden>{figures}</small>
              </dd>
            </div>
          ))}
      </dl>
    </figure>
  );
}
