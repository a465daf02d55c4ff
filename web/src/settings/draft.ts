import { useStored } from "../ui/stored";

/** A definition that is being edited, and the version that the editing began from. */
export interface Draft {
  text: string;
  fromVersion: number;
}

export function useDraft(factory: string): [Draft | null, (draft: Draft | null) => void] {
  return useStored<Draft>(`andon.draft.${factory}`);
}
