import { Link } from "wouter";
import { useData } from "../api/cache";
import { CardDocument } from "../api/generated/graphql";
import { nodeOf } from "../api/node";
import { pathsOf, usePlace } from "../app/paths";
import { Status, toneOf } from "../ui/Badge";
import { Json } from "../ui/Code";
import { Facts } from "../ui/Facts";
import { Labels } from "../ui/Labels";
import { Notice } from "../ui/Notice";
import { ObjectPage } from "../ui/ObjectPage";
import { Page, Section } from "../ui/Page";
import { Time } from "../ui/Time";
import { CardControls, ClosedControls } from "./CardControls";
import { Children } from "./Children";
import { History } from "./History";

export function CardScreen() {
  const { id, paths } = usePlace();
  const query = useData(CardDocument, { id });
  const parent = { label: "Factory", href: paths.home };
  return (
    <ObjectPage what="card" parent={parent} query={query} pick={(data) => nodeOf(data)}>
      {(card) => (
        <Page
          title={card.title}
          parent={parent}
          badge={<Status of={card.status} />}
          actions={<CardControls card={card} />}
        >
          <Labels of={[...card.workOrder.labels, ...card.item.labels]} list={paths.orders} />
          <div className="with-aside">
            <div className="stack loose">
              {card.statusReason && (
                <Notice tone={toneOf(card.status)}>
                  <p className="text">{card.statusReason}</p>
                </Notice>
              )}
              <ClosedControls card={card} />
              <Children of={card.children} />
              <Section title="History">
                <History card={card} workOrderId={card.workOrder.id} paths={paths} latest={30} />
              </Section>
              {Object.entries({ Input: card.input, Artifacts: card.artifacts }).map(
                ([title, value]) =>
                  value !== null && (
                    <Section key={title} title={title}>
                      <Json value={value} />
                    </Section>
                  ),
              )}
            </div>
            <div className="panel aside">
              <Facts
                of={{
                  Station: `${card.workflow}/${card.station}`,
                  "Work order": <Link href={paths.order(card.workOrder.id)}>{card.workOrder.goal}</Link>,
                  "Called by": card.parent && <Link href={paths.card(card.parent.id)}>{card.parent.title}</Link>,
                  "Continued as": card.continuedAs && (
                    <Link href={pathsOf(card.continuedAs.factory.name).order(card.continuedAs.id)}>
                      {card.continuedAs.goal}
                    </Link>
                  ),
                  Due: card.dueAt && <Time at={card.dueAt} />,
                  Opened: <Time at={card.createdAt} />,
                  Changed: <Time at={card.updatedAt} />,
                  "Edited by": card.editedBy?.name,
                  ID: <code>{card.id}</code>,
                }}
              />
            </div>
          </div>
        </Page>
      )}
    </ObjectPage>
  );
}
