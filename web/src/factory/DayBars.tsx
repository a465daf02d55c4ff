import type { Tone } from "../ui/Badge";

interface DayBar {
  since: string;
  /** What the day came to, in words. */
  summary: string;
  amount: number;
}

const dayFormat = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const dayOf = (since: string) => dayFormat.format(new Date(since));

/** One column for each day, ending with today. */
export function DayBars({ days, tone }: { days: DayBar[]; tone: Tone }) {
  const most = Math.max(...days.map(({ amount }) => amount));
  const titleOf = (day: DayBar) => `${dayOf(day.since)}: ${day.summary}`;
  const busy = days.filter((day) => day.amount > 0);
  return (
    <div className="day-chart">
      <div className="day-bars" role="img" aria-label={busy.map(titleOf).join("; ") || "Nothing on any day"}>
        {days.map((day) => (
          <div key={day.since} title={titleOf(day)}>
            {day.amount > 0 && <span data-tone={tone} style={{ height: `${(100 * day.amount) / most}%` }} />}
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
