import { Link } from "wouter";
import type { WorkOrderStatus } from "../api/generated/graphql";
import { pathsOf } from "../app/paths";
import { Notice } from "../ui/Notice";

interface Props {
  factory: { name: string; paused: boolean };
  order?: { id: string; status: WorkOrderStatus } | null;
}

/** Says why the usual choices are missing while work is paused, and where to resume it. */
export function PauseNotice({ factory, order }: Props) {
  const paths = pathsOf(factory.name);
  const paused = factory.paused ? (
    <Link href={paths.home}>The factory is paused</Link>
  ) : (
    order?.status === "PAUSED" && <Link href={paths.order(order.id)}>Its work order is paused</Link>
  );
  return paused && <Notice tone="warn">{paused}, so this work cannot go on until that is resumed.</Notice>;
}
