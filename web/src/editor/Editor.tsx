import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { EditorState, Transaction, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { useEffect, useEffectEvent, useImperativeHandle, useRef, type Ref } from "react";
import { flushSync } from "react-dom";
import type { Fault } from "../api/request";
import { faultMessages, setFaults } from "./faults";
import { theme } from "./theme";

export interface EditorHandle {
  goToLine: (line: number) => void;
}

interface Props {
  label: string;
  text: string;
  /** Without it the text cannot be edited. */
  onChange?: (text: string) => void;
  /** It must not change from one render to the next. */
  language: Extension;
  faults?: Fault[];
  ref?: Ref<EditorHandle>;
}

// Ctrl+Enter is left to the screen, which sends the text with it.
const keys = [...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap];

// Left to itself, Chromium keeps the replaced text's colour in an inline style, which the Content-Security-Policy refuses.
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, editor) {
    const { state } = editor;
    if (inputType !== "insertText" || !data || state.selection.main.empty || state.readOnly) return false;
    editor.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export function Editor({ label, text, onChange, language, faults, ref }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  // React would put this off, and a key that follows at once would then act on the old text.
  const changed = useEffectEvent((edited: string) => flushSync(() => onChange?.(edited)));
  const readOnly = !onChange;

  useEffect(() => {
    // In a shadow root the editor's styles are constructed ones, which the Content-Security-Policy allows.
    const root = host.current?.shadowRoot ?? host.current?.attachShadow({ mode: "open" });
    const editor = new EditorView({
      root,
      parent: root,
      extensions: [
        theme,
        language,
        faultMessages,
        lineNumbers(),
        history(),
        keymap.of(keys),
        typeOverSelection,
        EditorView.lineWrapping,
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((change) => change.isUserEvent("load"))) changed(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, language, readOnly]);

  useEffect(() => {
    const shown = view.current?.state.doc.toString();
    if (shown === undefined || shown === text) return;
    view.current?.dispatch({
      changes: { from: 0, to: shown.length, insert: text },
      userEvent: "load",
      annotations: Transaction.addToHistory.of(shown !== ""), // Undoing the first load would empty the editor.
    });
  });
  useEffect(() => view.current?.dispatch({ effects: setFaults.of(faults ?? []) }), [faults]);

  useImperativeHandle(ref, () => ({
    goToLine(line) {
      const editor = view.current;
      if (!editor) return;
      const anchor = editor.state.doc.line(Math.min(Math.max(line, 1), editor.state.doc.lines)).to;
      editor.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
      editor.focus();
    },
  }));
  return <div ref={host} className="editor" />;
}
