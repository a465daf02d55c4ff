/** Returns what `node` found if it has the type that the query selected, and so an ID. */
export function nodeOf<Node extends object>({ node }: { node: Node | null }): Extract<Node, { id: string }> | null {
  return node && "id" in node ? (node as Extract<Node, { id: string }>) : null;
}
