/** Says why controls are missing, in the server's words. With no reason it shows nothing. */
export function NotOpen({ controls, why }: { controls: string[]; why: string | null }) {
  if (!why) return null;
  return (
    <p className="text muted">
      {controls.join(", ")} {controls.length > 1 ? "are" : "is"} not open: {why}.
    </p>
  );
}
