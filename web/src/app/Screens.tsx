import { lazy, Suspense } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { ActivityScreen } from "../activity/ActivityScreen";
import { AgentsScreen } from "../agents/AgentsScreen";
import { CardScreen } from "../cards/CardScreen";
import { DecisionScreen } from "../decisions/DecisionScreen";
import { DecisionsScreen } from "../decisions/DecisionsScreen";
import { FactoryScreen } from "../factory/FactoryScreen";
import { GrantsScreen } from "../grants/GrantsScreen";
import { InboxScreen } from "../inbox/InboxScreen";
import { SettledScreen } from "../inbox/SettledScreen";
import { NewOrderScreen } from "../orders/NewOrderScreen";
import { OrderScreen } from "../orders/OrderScreen";
import { OrdersScreen } from "../orders/OrdersScreen";
import { PeopleScreen } from "../people/PeopleScreen";
import { RunScreen } from "../runs/RunScreen";
import { RunsScreen } from "../runs/RunsScreen";
import { TokensScreen } from "../settings/TokensScreen";
import { VersionsScreen } from "../settings/VersionsScreen";
import { AlertsScreen } from "../supervision/AlertsScreen";
import { LadderScreen } from "../supervision/LadderScreen";
import { OutcomesScreen } from "../supervision/OutcomesScreen";
import { Empty, Loading } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { CrashBoundary } from "./CrashBoundary";

// These need the editor, which is as large as all the rest.
const DefinitionScreen = lazy(() => import("../settings/DefinitionScreen"));
const FactoriesScreen = lazy(() => import("../factory/FactoriesScreen"));
const SimulationScreen = lazy(() => import("../simulation/SimulationScreen"));
const ExplorerScreen = lazy(() => import("../explorer/ExplorerScreen"));

export function Screens() {
  const [path] = useLocation();
  // A screen's state never carries over to another object. The inbox is one screen, whichever entry is open.
  const screen = path.startsWith("/inbox/") ? "/" : path;
  return (
    <CrashBoundary key={screen}>
      <Suspense fallback={<Loading />}>
        <Switch>
          <Route path="/inbox/settled" component={SettledScreen} />
          <Route path={/^\/(?:inbox\/(?<id>[^/]*))?$/} component={InboxScreen} />
          <Route path="/people" component={PeopleScreen} />
          <Route path="/tokens" component={TokensScreen} />
          <Route path="/explorer" component={ExplorerScreen} />
          <Route path="/factories" component={FactoriesScreen} />
          <Route path="/factories/:factory" component={FactoryScreen} />
          <Route path="/factories/:factory/cards/:id" component={CardScreen} />
          <Route path="/factories/:factory/orders" component={OrdersScreen} />
          <Route path="/factories/:factory/orders/new" component={NewOrderScreen} />
          <Route path="/factories/:factory/orders/:id" component={OrderScreen} />
          <Route path="/factories/:factory/runs" component={RunsScreen} />
          <Route path="/factories/:factory/runs/:id" component={RunScreen} />
          <Route path="/factories/:factory/activity" component={ActivityScreen} />
          <Route path="/factories/:factory/grants" component={GrantsScreen} />
          <Route path="/factories/:factory/supervision" component={LadderScreen} />
          <Route path="/factories/:factory/supervision/decisions" component={DecisionsScreen} />
          <Route path="/factories/:factory/supervision/decisions/:id" component={DecisionScreen} />
          <Route path="/factories/:factory/supervision/alerts" component={AlertsScreen} />
          <Route path="/factories/:factory/supervision/outcomes" component={OutcomesScreen} />
          <Route path="/factories/:factory/agents" component={AgentsScreen} />
          <Route path="/factories/:factory/test" component={SimulationScreen} />
          <Route path="/factories/:factory/settings" component={DefinitionScreen} />
          <Route path="/factories/:factory/settings/versions" component={VersionsScreen} />
          <Route>
            <Page title="Not found">
              <Empty title="There is no such screen">
                <Link href="/">Go to the inbox</Link>
              </Empty>
            </Page>
          </Route>
        </Switch>
      </Suspense>
    </CrashBoundary>
  );
}
