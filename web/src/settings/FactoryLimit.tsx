import { useFactoryNames } from "../app/navigation";
import { NamesField } from "../ui/NamesField";

const mostListed = 10;

/** The factories that a token or a person is limited to. */
export function FactoryLimitField({ defaultValue }: { defaultValue?: string }) {
  const known = useFactoryNames();
  function doubt(names: string[]) {
    const missing = names.filter((name) => known?.includes(name) === false);
    if (!known || missing.length === 0) return undefined;
    const others = known.length > 0 && known.length <= mostListed ? ` You have ${known.join(", ")}.` : "";
    return `No factory is named ${missing.join(" or ")}.${others}`;
  }
  return (
    <NamesField
      name="factories"
      label="Only these factories"
      hint="Their names, with commas between. Empty means all that you reach."
      defaultValue={defaultValue}
      doubt={doubt}
    />
  );
}

/** The same limit in a table. */
export function FactoryLimit({ factories }: { factories: string[] | null }) {
  const known = useFactoryNames();
  const named = factories?.map((name) => (!known || known.includes(name) ? name : `${name} (not found)`));
  return <span className="names">{named?.join(", ") ?? "All"}</span>;
}
