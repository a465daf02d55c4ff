import { Link } from "wouter";
import { useData } from "../api/cache";
import { FactoryBudgetDocument, type Period } from "../api/generated/graphql";
import { useCan } from "../app/caller";
import { pathsOf } from "../app/paths";
import { CapMeter } from "../ui/CapMeter";
import { Notice } from "../ui/Notice";
import { dateOf } from "../ui/Time";

/** No feed tells of usage as it is reported. */
const readEveryMs = 10_000;

const titles: Record<Period, string> = { DAY: "Today", MONTH: "This month" };

/** How much of each of a factory's caps is used. It shows nothing for a factory that has none. */
export function FactoryBudget({ factory }: { factory: string }) {
  const query = useData(
    FactoryBudgetDocument,
    { factory },
    { refetchInterval: ({ state }) => (state.data?.factory?.budgetUse.length ? readEveryMs : false) },
  );
  const canRaise = useCan("ADMINISTER");
  const { budgetUse = [], capHold } = query.data?.factory ?? {};
  if (budgetUse.length === 0) return null;
  return (
    <>
      {capHold && (
        <Notice tone="warn">
          <p>
            A cap is reached, so no queued card starts and Andon calls no model until {dateOf(capHold.until)}. Raising{" "}
            <code>{capHold.key}</code> ends this sooner.{" "}
            {canRaise && <Link href={pathsOf(factory).settings}>Edit the definition</Link>}
          </p>
        </Notice>
      )}
      <div className="periods">
        {budgetUse.map(({ per, until, caps }) => (
          <div key={per} className="panel stack tight" role="group" aria-label={titles[per]}>
            <span>
              <strong>{titles[per]}</strong> <small>until {dateOf(until)}</small>
            </span>
            {caps.map((use) => (
              <CapMeter key={use.cap} use={use} />
            ))}
            {caps.map(
              ({ cap, warning }) =>
                warning && (
                  <Notice key={cap} tone="warn">
                    <p>{warning}</p>
                  </Notice>
                ),
            )}
          </div>
        ))}
      </div>
    </>
  );
}
