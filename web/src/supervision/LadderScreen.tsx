import { useData } from "../api/cache";
import { LadderDocument } from "../api/generated/graphql";
import { usePlace } from "../app/paths";
import { Loaded, Missing } from "../ui/Loaded";
import { Section } from "../ui/Page";
import { FactoryRung } from "./FactoryRung";
import { LadderPicture } from "./LadderPicture";
import { SupervisionPage } from "./SupervisionPage";
import { WorkflowRung } from "./WorkflowRung";

export function LadderScreen() {
  const query = useData(LadderDocument, { factory: usePlace().factory });
  return (
    <SupervisionPage>
      <Loaded query={query}>
        {({ factory, ...open }) =>
          factory ? (
            <>
              <LadderPicture open={open} />
              <Section title="The factory rung">
                <FactoryRung factory={factory} />
              </Section>
              <Section title="The workflow rung" about="A workflow's specialists and its supervisor share one limit.">
                <div className="grid">
                  {factory.workflows.map((workflow) => (
                    <WorkflowRung key={workflow.name} factory={factory} workflow={workflow} />
                  ))}
                </div>
              </Section>
            </>
          ) : (
            <Missing what="factory" />
          )
        }
      </Loaded>
    </SupervisionPage>
  );
}
