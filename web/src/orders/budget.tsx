import type { BudgetFragment, BudgetInput } from "../api/generated/graphql";
import { TextField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";

export function BudgetFields({ budget }: { budget?: BudgetFragment | null }) {
  return (
    <div className="columns">
      <TextField name="runs" label="Runs" type="number" min={1} defaultValue={budget?.runs ?? ""} />
      <TextField name="steps" label="Steps" type="number" min={1} defaultValue={budget?.steps ?? ""} />
      <TextField name="tokens" label="Tokens" type="number" min={1} defaultValue={budget?.tokens ?? ""} />
      <TextField name="cost" label="Cost" inputMode="decimal" hint="Such as 12.50" defaultValue={budget?.cost ?? ""} />
      <TextField name="time" label="Time" hint="Such as 90m" defaultValue={budget?.time ?? ""} />
    </div>
  );
}

/** Reads the fields of BudgetFields. With all of them empty there is no budget. */
export function readBudget(values: FormValues): BudgetInput | null {
  const budget = {
    runs: values.number("runs"),
    steps: values.number("steps"),
    tokens: values.number("tokens"),
    cost: values.optional("cost"),
    time: values.optional("time"),
  };
  return Object.values(budget).some((cap) => cap !== null) ? budget : null;
}

export function describeBudget(budget: BudgetFragment | null): string {
  const caps = Object.entries(budget ?? {}).flatMap(([name, cap]) => (cap === null ? [] : `${name} ${String(cap)}`));
  return caps.join(" · ") || "No caps";
}
