import { CircleCheck } from "lucide-react";
import { Link } from "wouter";
import { readOnce, useData } from "../api/cache";
import { InboxGroupDocument } from "../api/generated/graphql";
import { Empty, Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { Group } from "./Group";

const mostAtOnce = 100;

/** A group is read only when the person asks, so that nothing joins it between their reading and their choice. */
export function GroupScreen({ groupKey }: { groupKey: string }) {
  const group = useData(InboxGroupDocument, { key: groupKey, first: mostAtOnce }, { ...readOnce, gcTime: 0 });
  return (
    <Page
      title="Like entries"
      parent={{ label: "Inbox", href: "/" }}
      narrow
      actions={<button onClick={() => void group.refetch()}>Read again</button>}
    >
      <Loaded query={group}>
        {({ inbox: { nodes, totalCount } }) =>
          nodes[0] ? (
            <div className="stack">
              <p className="muted">
                {nodes.length < totalCount && `These are the oldest ${nodes.length} of `}
                {totalCount.toLocaleString()} in {nodes[0].factory.name} that stopped for the same reason. One that
                arrives or changes while you read is not settled with them.
              </p>
              <Group key={group.dataUpdatedAt} entries={nodes} />
            </div>
          ) : (
            <Empty icon={CircleCheck} title="None of these waits any more">
              <Link href="/">Go to the inbox</Link>
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
