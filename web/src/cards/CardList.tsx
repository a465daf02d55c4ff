import { keepPreviousData } from "@tanstack/react-query";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { cardStatuses } from "../api/enums";
import { CardsDocument } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { Status } from "../ui/Badge";
import { Filter, TypedFilter } from "../ui/filters";
import { Labels } from "../ui/Labels";
import { Empty } from "../ui/Loaded";
import { useSearch } from "../ui/search";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { words } from "../ui/words";

const live = cardStatuses.filter((status) => status !== "DONE" && status !== "DROPPED");

/** A factory's cards, with filters. */
export function CardList({ stations }: { stations: string[] }) {
  const { factory, paths } = usePlace();
  const search = useSearch();
  const [workflow, station] = search.text("station")?.split("/") ?? [];
  const filter = {
    factory,
    workflow,
    station,
    label: search.text("label"),
    status: search.oneOf("status", cardStatuses) ?? live,
  };
  const query = useData(CardsDocument, { filter, ...search.window("newest") }, { placeholderData: keepPreviousData });
  return (
    <>
      <div className="filters">
        <Filter name="status" label="Status" none="Live" options={cardStatuses} describe={words} />
        <Filter name="station" label="Station" options={stations} />
        <TypedFilter name="label" label="Label" />
      </div>
      <PagedTable
        label="Cards"
        query={query}
        pick={(data) => data.cards}
        empty={
          <Empty title="No live cards">
            Cards come from <Link href={paths.orders}>work orders</Link>.
          </Empty>
        }
        main="Card"
        columns={{
          Status: (card) => <Status of={card.status} />,
          Card: (card) => (
            <>
              <Link className="clip" href={paths.card(card.id)}>
                {card.title}
              </Link>
              <small className="clip">{card.statusReason}</small>
              <Labels of={[...card.workOrder.labels, ...card.item.labels]} list={paths.home} />
            </>
          ),
          Station: (card) => `${card.workflow}/${card.station}`,
          Changed: (card) => <Time at={card.updatedAt} />,
        }}
      />
    </>
  );
}
