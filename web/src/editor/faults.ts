import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, WidgetType, type DecorationSet } from "@codemirror/view";
import type { Fault } from "../api/request";

class FaultMessage extends WidgetType {
  constructor(readonly message: string) {
    super();
  }

  override eq(other: FaultMessage): boolean {
    return other.message === this.message;
  }

  override toDOM(): HTMLElement {
    return Object.assign(document.createElement("div"), { className: "cm-fault", textContent: `↑ ${this.message}` });
  }
}

export const setFaults = StateEffect.define<Fault[]>();

/** Shows each fault under its line. */
export const faultMessages = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(shown, { effects, changes, newDoc }) {
    const faults = effects.find((effect) => effect.is(setFaults))?.value;
    if (!faults) return shown.map(changes);
    const marks = faults.flatMap(({ line, message }) => {
      const { from, to } = newDoc.line(Math.min(Math.max(line, 1), newDoc.lines));
      return [
        Decoration.line({ class: "cm-faultyLine" }).range(from),
        Decoration.widget({ widget: new FaultMessage(message), block: true, side: 1 }).range(to),
      ];
    });
    return Decoration.set(marks, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});
