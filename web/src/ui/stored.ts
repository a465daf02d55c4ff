import { useState } from "react";

/** State that lasts as long as the tab, so that leaving a screen or reloading it loses no typing. Null forgets it. */
export function useStored<Value>(key: string): [Value | null, (value: Value | null) => void] {
  const [value, setValue] = useState(() => JSON.parse(sessionStorage.getItem(key) ?? "null") as Value | null);
  return [
    value,
    (next) => {
      setValue(next);
      sessionStorage.setItem(key, JSON.stringify(next));
    },
  ];
}
