import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, SearchX, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { sentence } from "./words";

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Empty({
  title,
  icon: Icon = SearchX,
  children,
}: {
  title: string;
  icon?: LucideIcon;
  children?: ReactNode;
}) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => unknown }) {
  return (
    <div role="alert">
      <Empty icon={CircleAlert} title="This could not be loaded">
        <p className="text">{sentence(error.message)}</p>
        <button onClick={() => retry()}>Try again</button>
      </Empty>
    </div>
  );
}

/** Shows a query's data, or why there is none. What was loaded stays through a later failure. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}

export function Missing({ what }: { what: string }) {
  return (
    <Empty title={`There is no such ${what}`}>Check the address. Your token may be limited to other factories.</Empty>
  );
}
