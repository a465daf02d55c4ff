import { useEffect, useState } from "react";

/** A screen that nobody attends must not fill up with rows that have left. */
const mostGone = 50;

/**
 * Keeps a live list from moving under the pointer: a row that leaves it holds its place, marked as gone, and a new
 * one goes last. It starts afresh when `view` changes, when the tab is hidden, and when no row is left to hit.
 */
export function useSteadyRows<Row extends { id: string }>(listed: Row[], view = ""): (Row & { gone: boolean })[] {
  const [shown, setShown] = useState({ view, rows: listed });
  useEffect(() => {
    const forget = () => document.hidden && setShown((before) => ({ ...before, rows: [] }));
    document.addEventListener("visibilitychange", forget);
    return () => document.removeEventListener("visibilitychange", forget);
  }, []);

  const afresh = shown.view !== view || listed.length === 0 || shown.rows.length > listed.length + mostGone;
  const byId = new Map([...(afresh ? [] : shown.rows), ...listed].map((row) => [row.id, row]));
  const rows = [...byId.values()];
  if (shown.view !== view || rows.length !== shown.rows.length) setShown({ view, rows });
  const live = new Set(listed);
  return rows.map((row) => ({ ...row, gone: !live.has(row) }));
}

/** The ref of an element that grows and never shrinks, so that nothing below it moves up into a click. */
export function keepHeight(element: HTMLElement | null): (() => void) | undefined {
  if (!element) return undefined;
  const observer = new ResizeObserver(() => (element.style.minHeight = `${element.getBoundingClientRect().height}px`));
  observer.observe(element);
  // At another width the lines break elsewhere, and the old height would only leave a gap.
  let width = innerWidth;
  const refit = () => {
    if (innerWidth !== width) element.style.minHeight = "";
    width = innerWidth;
  };
  addEventListener("resize", refit);
  return () => {
    observer.disconnect();
    removeEventListener("resize", refit);
  };
}
