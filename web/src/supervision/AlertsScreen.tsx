import { keepPreviousData } from "@tanstack/react-query";
import { Radar } from "lucide-react";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { AlertsDocument, FactoryScanDocument } from "../api/generated/graphql";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { usePlace } from "../app/paths";
import { ActionButton } from "../ui/ActionButton";
import { Badge } from "../ui/Badge";
import { Filter } from "../ui/filters";
import { Empty } from "../ui/Loaded";
import { useSearch } from "../ui/search";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { words } from "../ui/words";
import { SupervisionPage } from "./SupervisionPage";

const states = ["open", "resolved"] as const;

export function AlertsScreen() {
  const { factory, paths } = usePlace();
  const search = useSearch();
  const filter = { factory, open: search.oneOf("state", states)?.includes("open") };
  const query = useData(AlertsDocument, { filter, ...search.window("newest") }, { placeholderData: keepPreviousData });
  const scan = useCan("OPERATE") && (
    <ActionButton done="Scanned" action={() => request(FactoryScanDocument, { factory })}>
      <Radar /> Scan now
    </ActionButton>
  );
  return (
    <SupervisionPage actions={scan}>
      <div className="filters">
        <Filter name="state" label="State" options={states} describe={words} />
      </div>
      <PagedTable
        label="Scan alerts"
        query={query}
        pick={(data) => data.scanAlerts}
        empty={
          <Empty icon={Radar} title="The scan has found nothing">
            It looks for overdue calls, orders stuck in several workflows, refused handoffs, and people who are overdue.
          </Empty>
        }
        main="Finding"
        columns={{
          State: ({ resolvedAt }) => (resolvedAt ? <Badge>Resolved</Badge> : <Badge tone="warn">Open</Badge>),
          Finding: ({ kind, message }) => (
            <>
              {words(kind)} <small className="text clamp">{message}</small>
            </>
          ),
          About: ({ decision, card, workOrder }) => (
            <span className="links">
              {decision && <Link href={paths.decision(decision.id)}>Decision</Link>}
              {card && <Link href={paths.card(card.id)}>Card</Link>}
              {workOrder && <Link href={paths.order(workOrder.id)}>Order</Link>}
            </span>
          ),
          Found: ({ createdAt }) => <Time at={createdAt} />,
        }}
      />
    </SupervisionPage>
  );
}
