import type { Part } from "../ui/Meter";

export interface DayBar {
  since: string;
  /** What the day came to, in words. */
  summary: string;
  parts: Part[];
}

const dayFormat = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const dayOf = (since: string) => dayFormat.format(new Date(since));
const sumOf = ({ parts }: DayBar) => parts.reduce((sum, { amount }) => sum + amount, 0);

/** One column for each day, ending with today. */
export function DayBars({ days }: { days: DayBar[] }) {
  const most = Math.max(...days.map(sumOf));
  const titleOf = (day: DayBar) => `${dayOf(day.since)}: ${day.summary}`;
  const busy = days.filter((day) => sumOf(day) > 0);
  return (
    <div className="day-chart">
      <div className="day-bars" role="img" aria-label={busy.map(titleOf).join("; ") || "Nothing on any day"}>
        {days.map((day) => (
          <div key={day.since} title={titleOf(day)}>
            {day.parts
              .filter(({ amount }) => amount > 0)
              .map(({ label, amount, tone }) => (
                <span key={label} data-tone={tone} style={{ height: `${(100 * amount) / most}%` }} />
              ))}
          </div>
        ))}
      </div>
      <small className="row spread">
        <span>{days[0] && dayOf(days[0].since)}</span>
        <span>Today (UTC)</span>
      </small>
    </div>
  );
}
