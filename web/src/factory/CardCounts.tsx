import { cardStatuses } from "../api/enums";
import type { OccupancyFragment } from "../api/generated/graphql";
import { Badge, toneOf } from "../ui/Badge";

/** How many live cards have each status, the most urgent first. */
export function CardCounts({ counts }: { counts: Pick<OccupancyFragment, "status" | "cards">[] }) {
  if (counts.length === 0) return <span className="muted">No live cards</span>;
  return (
    <span className="row">
      {cardStatuses.map((status) => {
        const cards = counts.reduce((sum, count) => sum + (count.status === status ? count.cards : 0), 0);
        return (
          cards > 0 && (
            <Badge key={status} tone={toneOf(status)}>
              {cards.toLocaleString()} {status.toLowerCase()}
            </Badge>
          )
        );
      })}
    </span>
  );
}
