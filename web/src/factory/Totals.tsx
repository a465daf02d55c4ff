import { useData } from "../api/cache";
import { TotalsDocument } from "../api/generated/graphql";
import { reveal } from "../text/reveal";
import { Meter } from "../ui/Meter";
import { Section } from "../ui/Page";
import { Table } from "../ui/Table";

/** A permit is in no feed, and a window rolls with no event. */
const readEveryMs = 10_000;

/** How much is used of each total of a factory's policies. */
export function Totals({ factory }: { factory: string }) {
  const { data } = useData(TotalsDocument, { factory }, { refetchInterval: readEveryMs });
  const rows = (data?.factory?.totals ?? []).flatMap(({ uses, ...total }) =>
    (uses.length > 0 ? uses : [{ key: "any", used: "0" }]).map((use, place) => ({ ...total, ...use, place })),
  );
  if (rows.length === 0) return null;
  return (
    <Section title="Totals">
      <Table
        label="Totals"
        rows={rows}
        rowKey={({ policy, name, place }) => JSON.stringify([policy, name, place])}
        main="Share"
        columns={{
          Total: ({ name }) => name,
          For: ({ key }) => reveal(key ?? "everything"),
          Used: ({ used, max, per }) => `${used} of ${max} in ${per}`,
          Share: ({ used, max }) => {
            const share = used === "0" ? 0 : Math.min(Number(used) / Number(max), 1);
            const tone = share === 1 ? "bad" : "busy";
            return <Meter label={`${used} of ${max}`} whole={1} parts={[{ label: "Used", amount: share, tone }]} />;
          },
          Policy: ({ policy }) => policy,
        }}
      />
    </Section>
  );
}
