import { ChartBar } from "lucide-react";
import { readRarely, useData } from "../api/cache";
import { OutcomesDocument, type FailureClass } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { Badge } from "../ui/Badge";
import { Filter } from "../ui/filters";
import { Empty, Loaded, Missing } from "../ui/Loaded";
import { Section } from "../ui/Page";
import { useSearch } from "../ui/search";
import { describeUsage } from "../ui/usage";
import { words } from "../ui/words";
import { BarChart } from "./BarChart";
import { likeliestMeasure, measures, outcomeBars, outcomeKinds, spendBars } from "./bars";
import { SupervisionPage } from "./SupervisionPage";

const bySupervisor = ({ supervisor }: { supervisor: string | null }) => supervisor ?? "People";
const byClass = ({ failureClass }: { failureClass: FailureClass | null }) => words(failureClass) || "No failure";

export function OutcomesScreen() {
  const query = useData(OutcomesDocument, { factory: usePlace().factory }, readRarely);
  const [chosen] = useSearch().oneOf("measure", measures) ?? [];
  return (
    <SupervisionPage>
      <Loaded query={query}>
        {({ factory }) => {
          if (!factory) return <Missing what="factory" />;
          const { outcomes, spend, usage } = factory;
          if (outcomes.length + spend.length === 0)
            return <Empty icon={ChartBar} title="Nothing has been decided yet" />;
          const measure = chosen ?? likeliestMeasure(spend);
          const legend = outcomeKinds.map(({ label, tone }) => (
            <Badge key={label} tone={tone}>
              {label}
            </Badge>
          ));
          return (
            <>
              <Section
                title="Outcomes"
                about="What became of the work after each choice. No supervisor learns from this; it is for you."
                actions={legend}
              >
                <div className="grid">
                  <BarChart title="Outcomes by supervisor" bars={outcomeBars(outcomes, bySupervisor)} />
                  <BarChart title="Outcomes by failure class" bars={outcomeBars(outcomes, byClass)} />
                  <BarChart title="Outcomes by action" bars={outcomeBars(outcomes, ({ action }) => words(action))} />
                </div>
              </Section>
              <Section
                title="Spend"
                about={`What supervisors used. The whole factory, workers included: ${describeUsage(usage).toLowerCase()}.`}
                actions={
                  <div className="filters">
                    <Filter name="measure" label="Measure" none="Automatic" options={measures} describe={words} />
                  </div>
                }
              >
                <div className="grid">
                  <BarChart title={`${words(measure)} by supervisor`} bars={spendBars(spend, bySupervisor, measure)} />
                  <BarChart title={`${words(measure)} by failure class`} bars={spendBars(spend, byClass, measure)} />
                </div>
              </Section>
            </>
          );
        }}
      </Loaded>
    </SupervisionPage>
  );
}
