import { Link } from "wouter";
import { useData } from "../api/cache";
import { cardStatuses } from "../api/enums";
import {
  FactoryPauseDocument,
  FactoryResumeDocument,
  FloorDocument,
  type CardLineFragment,
  type OccupancyFragment,
} from "../api/generated/graphql";
import { request } from "../api/request";
import { useAllPause } from "../app/AllPause";
import { useCan } from "../app/caller";
import { usePlace } from "../app/paths";
import { CardList } from "../cards/CardList";
import { Badge, toneOf, type Tone } from "../ui/Badge";
import { FormDialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { ObjectPage } from "../ui/ObjectPage";
import { Page, Section } from "../ui/Page";
import { dateOf } from "../ui/Time";
import { words } from "../ui/words";
import { CardCounts } from "./CardCounts";
import { FactoryBudget } from "./FactoryBudget";
import { Overview } from "./Overview";
import { Totals } from "./Totals";
import { GraphLegend, WorkflowGraph } from "./WorkflowGraph";

const rowsPerStation = 3;
const stationHeight = 138;

const isAt = (id: string) => (at: { workflow: string; station: string }) => `${at.workflow}/${at.station}` === id;
const byUrgency = (a: CardLineFragment, b: CardLineFragment) =>
  cardStatuses.indexOf(a.status) - cardStatuses.indexOf(b.status);

/** A station's lamp: red for stuck work, and amber for work that waits for a person. */
function lampOf(counts: OccupancyFragment[]): Tone | undefined {
  const tones = counts.map(({ status }) => toneOf(status));
  return (["bad", "warn"] as const).find((tone) => tones.includes(tone));
}

function StationCards({ id, cards, total }: { id: string; cards: CardLineFragment[]; total: number }) {
  const { paths } = usePlace();
  const shown = cards.toSorted(byUrgency).slice(0, total > rowsPerStation ? rowsPerStation - 1 : rowsPerStation);
  if (total === 0) return <small className="idle">No cards</small>;
  return (
    <ul className="station-cards">
      {shown.map((card) => (
        <li key={card.id} data-tone={toneOf(card.status)}>
          <Link href={paths.card(card.id)} title={card.statusReason ?? undefined}>
            <span className="clip">{card.title}</span> <small>{words(card.status)}</small>
          </Link>
        </li>
      ))}
      {total > shown.length && (
        <li data-tone="neutral">
          <Link href={`${paths.home}?station=${id}`} onClick={() => document.getElementById("cards")?.scrollIntoView()}>
            {(total - shown.length).toLocaleString()} more
          </Link>
        </li>
      )}
    </ul>
  );
}

function PauseControl({ factory, paused }: { factory: string; paused: boolean }) {
  const allPause = useAllPause();
  if (!useCan("OPERATE")) return null;
  // Each asks first, since a colleague can put one in the place of the other just before a click.
  return paused ? (
    <FormDialog
      key="resume"
      opener="Resume factory"
      openerClass="primary"
      title={`Resume ${factory}?`}
      submit="Resume"
      done="Resumed"
      onSubmit={() => request(FactoryResumeDocument, { factory })}
    >
      <p>
        {allPause
          ? "Its own pause ends, and it goes on once everything is resumed."
          : "Its work goes on, and actions are permitted again."}
      </p>
    </FormDialog>
  ) : (
    <FormDialog
      key="pause"
      opener="Pause factory"
      title={`Pause ${factory}?`}
      submit="Pause"
      danger
      done="Paused"
      onSubmit={() => request(FactoryPauseDocument, { factory })}
    >
      <p>
        All of its work stops, and no action is permitted. Running cards are superseded, and start again when it
        resumes.
      </p>
    </FormDialog>
  );
}

export function FactoryScreen() {
  const query = useData(FloorDocument, { factory: usePlace().factory });
  const cards = query.data?.factory?.leadingCards ?? [];
  return (
    <ObjectPage what="factory" query={query} pick={(data) => data.factory}>
      {({ name, paused, ownPause, workflows, occupancy }) => (
        <Page
          title={name}
          badge={paused && <Badge tone="warn">Factory paused</Badge>}
          actions={<PauseControl factory={name} paused={ownPause !== null} />}
        >
          {ownPause && (
            <Notice tone="warn">
              {ownPause.author} paused this factory on{" "}
              <time dateTime={ownPause.createdAt}>{dateOf(ownPause.createdAt)}</time>. No action is permitted, and no
              work starts.
            </Notice>
          )}
          <FactoryBudget factory={name} />
          <Overview occupancy={occupancy} />
          <div className="row">
            <CardCounts counts={occupancy} />
            <GraphLegend />
          </div>
          <div className="workflows">
            {workflows.map((workflow) => (
              <WorkflowGraph
                key={workflow.name}
                workflow={workflow}
                stationHeight={stationHeight}
                contentOf={(id) => {
                  const counts = occupancy.filter(isAt(id));
                  const total = counts.reduce((sum, count) => sum + count.cards, 0);
                  return {
                    tone: lampOf(counts),
                    body: <StationCards id={id} cards={cards.filter(isAt(id))} total={total} />,
                  };
                }}
              />
            ))}
          </div>
          <Totals factory={name} />
          <div id="cards">
            <Section title="Cards">
              <CardList stations={workflows.flatMap((w) => w.stations.map((station) => `${w.name}/${station.name}`))} />
            </Section>
          </div>
        </Page>
      )}
    </ObjectPage>
  );
}
