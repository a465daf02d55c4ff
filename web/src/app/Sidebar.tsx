import {
  Activity,
  Bot,
  Braces,
  ClipboardList,
  Factory,
  FlaskConical,
  Inbox,
  KeyRound,
  LogOut,
  ScrollText,
  Settings,
  ShieldCheck,
  Signal,
  SunMoon,
  Users,
  Workflow,
  type LucideIcon,
} from "lucide-react";
import { use, useEffect } from "react";
import { Link, useLocation } from "wouter";
import { signOut } from "../api/session";
import { SearchBox } from "../search/SearchBox";
import { useAction } from "../ui/action";
import { words } from "../ui/words";
import { StopEverything } from "./AllPause";
import { CallerContext, useCan } from "./caller";
import { useNavigation } from "./navigation";
import { pathsOf } from "./paths";
import { Shortcuts, type Destination } from "./Shortcuts";
import { switchTheme } from "./theme";

const lastFactoryKey = "andon.factory";

/** The factory in the address, else the one seen last, else the first. */
function useCurrentFactory(path: string, names: string[]): string | undefined {
  const named = /^\/factories\/([^/]+)/.exec(path)?.[1];
  const current =
    [named, localStorage.getItem(lastFactoryKey)].find((name) => name && names.includes(name)) ?? names[0];
  useEffect(() => {
    if (current) localStorage.setItem(lastFactoryKey, current);
  }, [current]);
  return current;
}

interface Item extends Destination {
  icon: LucideIcon;
  count?: number;
}

function itemsOf(factory: string): Item[] {
  const paths = pathsOf(factory);
  return [
    { label: "Factory", href: paths.home, icon: Workflow, key: "f" },
    { label: "Work orders", href: paths.orders, icon: ClipboardList, key: "o" },
    { label: "Runs", href: paths.runs, icon: Activity, key: "r" },
    { label: "Activity", href: paths.activity, icon: ScrollText },
    { label: "Grants", href: paths.grants, icon: ShieldCheck },
    { label: "Supervision", href: paths.supervision, icon: Signal, key: "s" },
    { label: "Agents", href: paths.agents, icon: Bot, key: "a" },
    { label: "Test factory", href: paths.test, icon: FlaskConical, key: "t" },
    { label: "Settings", href: paths.settings, icon: Settings, key: "," },
  ];
}

export function Sidebar() {
  const [path, navigate] = useLocation();
  const caller = use(CallerContext);
  const navigation = useNavigation();
  const names = navigation?.factories.nodes.map(({ name }) => name) ?? [];
  const factory = useCurrentFactory(path, names);
  const leave = useAction(signOut, { toastErrors: true });

  const inbox: Item = { label: "Inbox", href: "/", icon: Inbox, key: "i", count: navigation?.inbox.totalCount };
  const ofFactory = factory ? itemsOf(factory) : [];
  const general: Item[] = [
    { label: "All factories", href: "/factories", icon: Factory },
    ...(useCan("ADMINISTER") ? [{ label: "People", href: "/people", icon: Users }] : []),
    ...(useCan("ADMINISTER", "OWN_TOKENS") ? [{ label: "Tokens", href: "/tokens", icon: KeyRound }] : []),
    { label: "API explorer", href: "/explorer", icon: Braces },
  ];
  const all = [inbox, ...ofFactory, ...general];
  const [current] = all.filter(({ href }) => path.startsWith(href)).sort((a, b) => b.href.length - a.href.length);

  const link = (item: Item) => (
    <Link key={item.label} href={item.href} aria-current={item === current ? "page" : undefined}>
      <item.icon /> {item.label}
      {Boolean(item.count) && <span className="count">{item.count}</span>}
    </Link>
  );
  return (
    <>
      <nav aria-label="Screens">
        <div>
          <SearchBox screens={all} />
          {link(inbox)}
        </div>
        {factory && (
          <div>
            <select
              aria-label="Current factory"
              value={factory}
              onChange={(e) => navigate(pathsOf(e.target.value).home)}
            >
              {names.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
            {ofFactory.map(link)}
          </div>
        )}
        <div>{general.map(link)}</div>
      </nav>
      <StopEverything />
      <div className="account">
        <p>
          <span className="clip">{caller.name}</span>
          <small>{words(caller.role)}</small>
        </p>
        <Shortcuts destinations={all} />
        <button className="icon" aria-label="Switch theme" title="Switch theme" onClick={switchTheme}>
          <SunMoon />
        </button>
        <button className="icon" aria-label="Sign out" title="Sign out" onClick={() => leave.mutate()}>
          <LogOut />
        </button>
      </div>
    </>
  );
}
