import { ChevronRight } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useNavigation } from "../app/navigation";
import { revealInProse } from "../text/reveal";

export interface PageLink {
  label: string;
  href: string;
}

interface Props {
  title: string;
  /** The list that this screen's object is in. */
  parent?: PageLink;
  badge?: ReactNode;
  actions?: ReactNode;
  tabs?: PageLink[];
  narrow?: boolean;
  children: ReactNode;
}

export function Page({ title, parent, badge, actions, tabs, narrow, children }: Props) {
  const [path] = useLocation();
  const waiting = useNavigation()?.inbox.totalCount;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${revealInProse(title)} · Andon`;
  }, [title, waiting]);
  return (
    <div className={narrow ? "page narrow" : "page"}>
      <div className="page-head">
        {parent && (
          <p className="crumb">
            <Link href={parent.href}>{parent.label}</Link> <ChevronRight />
          </p>
        )}
        <div className="row">
          <h1>{title}</h1>
          {badge}
          <div className="row end">{actions}</div>
        </div>
        {tabs && (
          <nav className="tabs" aria-label={title}>
            {tabs.map(({ label, href }) => (
              <Link key={href} href={href} aria-current={href === path ? "page" : undefined}>
                {label}
              </Link>
            ))}
          </nav>
        )}
      </div>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, about, actions, children }: SectionProps) {
  return (
    <section className="stack" aria-label={title}>
      <div className="row">
        <div>
          <h2>{title}</h2>
          {about && <p className="muted">{about}</p>}
        </div>
        <div className="row end">{actions}</div>
      </div>
      {children}
    </section>
  );
}
