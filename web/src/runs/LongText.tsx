import { useState } from "react";

/** Shows the first lines of a text, with a button for the rest if there is more than fits. */
export function LongText({ children }: { children: string }) {
  const [whole, setWhole] = useState(false);
  const [cut, setCut] = useState(false);
  // The function is new at each render, so a text that changes within the same box is measured again too.
  function measure(text: HTMLElement | null) {
    if (!text || whole) return undefined;
    const sizes = new ResizeObserver(() => setCut(text.scrollHeight > text.clientHeight + 1));
    sizes.observe(text);
    return () => sizes.disconnect();
  }
  return (
    <div className="long-text">
      <p ref={measure} className={whole ? "text" : "text clamp"}>
        {children}
      </p>
      {cut && (
        <button type="button" className="quiet" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? "Show less" : "Show all"}
        </button>
      )}
    </div>
  );
}
