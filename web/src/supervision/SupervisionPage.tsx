import type { ReactNode } from "react";
import { usePlace } from "../app/paths";
import { Page } from "../ui/Page";

export function SupervisionPage({ actions, children }: { actions?: ReactNode; children: ReactNode }) {
  const { paths } = usePlace();
  const tabs = [
    { label: "The ladder", href: paths.supervision },
    { label: "Decisions", href: paths.decisions },
    { label: "Scan alerts", href: paths.alerts },
    { label: "Outcomes", href: paths.outcomes },
  ];
  return (
    <Page title="Supervision" tabs={tabs} actions={actions}>
      {children}
    </Page>
  );
}
