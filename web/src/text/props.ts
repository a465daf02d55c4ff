import { revealInProse } from "./reveal";

/** The props that a person reads or hears. A field's value is not among them, since it is saved again. */
const shown = ["children", "title", "aria-label"];

function revealAll(node: unknown): unknown {
  if (typeof node === "string") return /[^\n -~]/.test(node) ? revealInProse(node) : node;
  return Array.isArray(node) ? node.map(revealAll) : node;
}

/** Has one of React's makers of elements write out the hidden characters in every text that it is given. */
export function revealing<Type, Rest extends unknown[], Made>(
  make: (type: Type, props: unknown, ...rest: Rest) => Made,
) {
  return (type: Type, props: Record<string, unknown>, ...rest: Rest): Made => {
    const revealed = { ...props };
    for (const name of shown) if (name in props) revealed[name] = revealAll(props[name]);
    return make(type, revealed, ...rest);
  };
}
