import { Link } from "wouter";
import type { CardLineFragment } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { Status } from "../ui/Badge";
import { Section } from "../ui/Page";
import { Table } from "../ui/Table";

/** The cards that a card has called. */
export function Children({ of: { nodes, totalCount } }: { of: { nodes: CardLineFragment[]; totalCount: number } }) {
  const { paths } = usePlace();
  if (totalCount === 0) return null;
  return (
    <Section
      title="Cards that it called"
      about={totalCount > nodes.length && `The latest ${nodes.length} of ${totalCount}.`}
    >
      <Table
        label="Children"
        rows={nodes}
        rowKey={({ id }) => id}
        main="Card"
        columns={{
          Status: ({ status }) => <Status of={status} />,
          Card: ({ id, title, workflow, station }) => (
            <>
              <Link className="clip" href={paths.card(id)}>
                {title}
              </Link>
              <small className="clip">
                {workflow}/{station}
              </small>
            </>
          ),
        }}
      />
    </Section>
  );
}
