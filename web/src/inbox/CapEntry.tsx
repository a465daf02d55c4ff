import { FactoryBudget } from "../factory/FactoryBudget";

/** What an entry about a cap shows in place of a history and choices. */
export function CapEntry({ factory }: { factory: string }) {
  return (
    <>
      <FactoryBudget factory={factory} />
      <p className="muted">
        This entry closes by itself. Cards spend no retries, turns or time while they wait, and runs that are under way
        go on.
      </p>
    </>
  );
}
