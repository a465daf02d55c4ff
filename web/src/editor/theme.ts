import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** Dresses the editor in the page's own colours, so that it follows the theme. */
export const theme = [
  EditorView.theme({
    "&": { height: "100%", color: "var(--text)" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { font: "13px/1.65 var(--mono)" },
    ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
    ".cm-gutters": { background: "var(--surface)", color: "var(--muted)", border: "none" },
    ".cm-lineNumbers .cm-gutterElement": { paddingLeft: "12px" },
    ".cm-tooltip": { background: "var(--surface)", border: "1px solid var(--line-strong)", borderRadius: "6px" },
    ".cm-faultyLine": { background: "var(--bad-soft)" },
    ".cm-fault": {
      padding: "0 6px 4px",
      background: "var(--bad-soft)",
      color: "var(--bad)",
      font: "500 13px/1.5 var(--sans)",
      whiteSpace: "pre-wrap",
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.propertyName, tags.attributeName], color: "var(--busy)" },
      { tag: [tags.keyword, tags.bool, tags.null, tags.number], color: "var(--accent)" },
      { tag: tags.string, color: "var(--good)" },
      { tag: [tags.comment, tags.punctuation], color: "var(--muted)" },
    ]),
  ),
];
