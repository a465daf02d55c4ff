import { Graph, layout } from "@dagrejs/dagre";
import type { WorkflowFragment } from "../api/generated/graphql";

export type Station = WorkflowFragment["stations"][number];

export interface Size {
  width: number;
  height: number;
}

/** A station, or a way out of the workflow. Its ID is how the API writes a route to it. */
export interface Box extends Size {
  id: string;
  left: number;
  top: number;
  station?: Station;
}

export interface Arrow {
  from: string;
  to: string;
  kind: "next" | "route" | "call";
  /** As SVG path data. */
  path: string;
}

interface Point {
  x: number;
  y: number;
}

const exitHeight = 26;
const exitWidth = (id: string) => 26 + id.length * 7.3;

/** A curve from the first point to the last, drawn towards those between. */
function curveThrough([first, ...rest]: Point[]): string {
  const at = ({ x, y }: Point) => `${x} ${y}`;
  const segments = rest.map((point, i) => {
    const next = rest[i + 1];
    return next ? `Q${at(point)} ${at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}` : `L${at(point)}`;
  });
  return first ? `M${at(first)}${segments.join("")}` : "";
}

/** Lays a workflow out from left to right. It depends on no card, so nothing shifts as cards move. */
export function layOut(
  { name, stations }: WorkflowFragment,
  stationSize: Size,
): Size & { boxes: Box[]; arrows: Arrow[] } {
  const graph = new Graph<
    Partial<Size> & Record<string, unknown>,
    Size & Partial<Point>,
    { weight: number; points?: Point[] }
  >({ multigraph: true });
  graph.setGraph({ rankdir: "LR", ranksep: 34, nodesep: 16, edgesep: 14, marginx: 4, marginy: 4 });
  const byId = new Map(stations.map((station) => [`${name}/${station.name}`, station]));
  const links = [...byId].flatMap(([from, { next, routes, calls }]): Omit<Arrow, "path">[] => [
    ...(next ? [{ from, to: next, kind: "next" as const }] : []),
    ...routes.map((to) => ({ from, to, kind: "route" as const })),
    ...calls.map((to) => ({ from, to, kind: "call" as const })),
  ]);
  const ids = [...new Set([...byId.keys(), ...links.map(({ to }) => to)])];
  for (const id of ids)
    graph.setNode(id, byId.has(id) ? { ...stationSize } : { width: exitWidth(id), height: exitHeight });
  // The usual way weighs more, which keeps it straight.
  for (const { from, to, kind } of links) graph.setEdge(from, to, { weight: kind === "next" ? 8 : 1 }, kind);
  layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: ids.map((id) => {
      const { x = 0, y = 0, width, height } = graph.node(id);
      return { id, width, height, left: x - width / 2, top: y - height / 2, station: byId.get(id) };
    }),
    arrows: links.map((link) => ({
      ...link,
      path: curveThrough(graph.edge(link.from, link.to, link.kind).points ?? []),
    })),
  };
}
