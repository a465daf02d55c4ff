import { useIsFetching } from "@tanstack/react-query";
import { Inbox, Menu, WifiOff } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useRefreshError } from "../api/cache";
import { useFeeds } from "../api/feeds";
import { Toasts } from "../ui/Toasts";
import { UnsentText } from "../ui/UnsentText";
import { sentence } from "../ui/words";
import { AllPauseBanner } from "./AllPause";
import lamp from "./lamp.svg";
import { useNavigation } from "./navigation";
import { Sidebar } from "./Sidebar";

export function Shell({ cursor, children }: { cursor: string; children: ReactNode }) {
  // A later read of the session has a later cursor, and starting again from that could skip an event.
  const connected = useFeeds(useState(cursor)[0]);
  const refreshError = useRefreshError();
  const restoredAt = useNavigation()?.restoredAt;
  const waiting = useNavigation()?.inbox.totalCount;
  const loading = useIsFetching({ predicate: ({ state }) => state.status === "pending" }) > 0;
  const [path] = useLocation();
  // On a narrow screen the menu is open for one address, so that following a link closes it.
  const [menuOpenAt, setMenuOpenAt] = useState<string>();
  if (menuOpenAt !== undefined && menuOpenAt !== path) setMenuOpenAt(undefined);
  const menuOpen = menuOpenAt === path;
  return (
    <div className="shell">
      <header className="sidebar" data-open={menuOpen}>
        <a className="skip" href="#screen">
          Skip to the screen
        </a>
        <div className="brand">
          <Link href="/">
            <img src={lamp} alt="" width={24} height={24} /> Andon
          </Link>
          {Boolean(waiting) && !menuOpen && (
            <Link href="/" className="waiting" aria-label={`${waiting} waiting`}>
              <Inbox /> <span className="count">{waiting}</span>
            </Link>
          )}
          <button
            className="icon menu"
            aria-label="Menu"
            aria-expanded={menuOpen}
            onClick={() => setMenuOpenAt(menuOpen ? undefined : path)}
          >
            <Menu />
          </button>
        </div>
        <Sidebar />
      </header>
      <main id="screen" aria-busy={loading}>
        <div role="status" className="offline">
          <AllPauseBanner />
          {restoredAt && (
            <p>
              This database is a restored copy, and may lack recent work. It gives no permit and starts no work until an
              owner has run <code>andon resume</code> on the server's machine.
            </p>
          )}
          {!connected && (
            <p>
              <WifiOff /> Connection lost. What you see may be out of date. Reconnecting…
            </p>
          )}
          {connected && refreshError && <p>What you see may be out of date. {sentence(refreshError.message)}</p>}
        </div>
        <UnsentText>{children}</UnsentText>
        <Toasts />
      </main>
    </div>
  );
}
