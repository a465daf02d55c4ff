import type { ReactNode } from "react";
import { useCan } from "../app/caller";
import { usePlace } from "../app/paths";
import { Page } from "../ui/Page";

export function SettingsPage({ actions, children }: { actions?: ReactNode; children: ReactNode }) {
  const { paths } = usePlace();
  const tabs = [
    { label: "Definition", href: paths.settings },
    { label: "Versions", href: paths.versions },
    ...(useCan("ADMINISTER") ? [{ label: "Tokens", href: "/tokens" }] : []),
  ];
  return (
    <Page title="Settings" tabs={tabs} actions={actions}>
      {children}
    </Page>
  );
}
