import { toast } from "../ui/Toasts";

/** Says what came of a save. The server makes no version of what is the same as before. */
export function toastVersion(done: string, before: number, after: number): void {
  toast(after === before ? "Nothing changed, so no version was made" : `${done} as version ${after}`);
}
