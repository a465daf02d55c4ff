import { keepPreviousData } from "@tanstack/react-query";
import { ClipboardList, Plus } from "lucide-react";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { orderStatuses } from "../api/enums";
import { OrdersDocument } from "../api/generated/graphql";
import { useCan } from "../app/caller";
import { usePlace } from "../app/paths";
import { Filter, TypedFilter } from "../ui/filters";
import { Labels } from "../ui/Labels";
import { Empty } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { useSearch } from "../ui/search";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { words } from "../ui/words";
import { OrderStatus } from "./OrderStatus";
import { Progress } from "./Progress";

/** Each order's progress is counted by itself, so a page is short. */
const ordersPerPage = 20;

export function OrdersScreen() {
  const { factory, paths } = usePlace();
  const search = useSearch();
  const filter = {
    factory,
    status: search.oneOf("status", orderStatuses),
    label: search.text("label"),
    search: search.text("words"),
  };
  const query = useData(
    OrdersDocument,
    { filter, ...search.window("newest", ordersPerPage) },
    { placeholderData: keepPreviousData },
  );
  const create = useCan("ORDER") && (
    <Link className="button primary" href={paths.newOrder}>
      <Plus /> New work order
    </Link>
  );
  return (
    <Page title="Work orders" actions={create}>
      <div className="filters">
        <Filter name="status" label="Status" options={orderStatuses} describe={words} />
        <TypedFilter name="words" label="Words" />
        <TypedFilter name="label" label="Label" />
      </div>
      <PagedTable
        label="Work orders"
        query={query}
        pick={(data) => data.workOrders}
        empty={
          <Empty icon={ClipboardList} title="No work orders yet">
            An order is a goal, and the items that meet it.
          </Empty>
        }
        main="Goal"
        columns={{
          Status: (order) => <OrderStatus order={order} />,
          Goal: (order) => (
            <>
              <Link className="clip" href={paths.order(order.id)}>
                {order.goal}
              </Link>
              <Labels of={order.labels} list={paths.orders} />
            </>
          ),
          Progress: (order) => <Progress order={order} />,
          Ordered: (order) => <Time at={order.createdAt} />,
        }}
      />
    </Page>
  );
}
