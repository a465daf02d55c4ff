import { X } from "lucide-react";
import { useId, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { Form, type FormProps } from "./Form";
import { useTyping } from "./typing";

const firstField = "textarea, select, input:not([type=hidden], [type=checkbox])";

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const titleId = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // The browser would focus the first button, which a space or an Enter in someone's typing would then press.
    (dialog?.querySelector<HTMLElement>(firstField) ?? dialog)?.focus();
    return () => dialog?.close(); // This gives the focus back.
  }, []);
  return (
    <dialog ref={ref} tabIndex={-1} aria-labelledby={titleId} onCancel={onClose}>
      <h2 id={titleId}>{title}</h2>
      {children}
      <button type="button" className="icon close" aria-label="Close" onClick={onClose}>
        <X />
      </button>
    </dialog>
  );
}

export interface FormDialogProps extends FormProps {
  /** What the button that opens it shows. */
  opener: ReactNode;
  /** That button's name, where its words alone would not say what it acts on. */
  openerLabel?: string;
  openerClass?: string;
  title: string;
}

/** A button that opens a form in a dialog. */
export function FormDialog({ opener, openerLabel, openerClass, title, onSubmit, children, ...form }: FormDialogProps) {
  const [open, setOpen] = useState(false);
  const [typing, fields] = useTyping();
  function close() {
    typing.giveUp();
    setOpen(false);
  }
  return (
    <>
      <button type="button" className={openerClass} aria-label={openerLabel} onClick={() => setOpen(true)}>
        {opener}
      </button>
      {open && (
        <Dialog title={title} onClose={close}>
          <Form {...form} onSubmit={(values) => typing.send(onSubmit(values))} onDone={close} onCancel={close}>
            <div ref={fields} className="stack">
              {children}
            </div>
          </Form>
        </Dialog>
      )}
    </>
  );
}
