import {
  OrderBudgetSetDocument,
  type BudgetFragment,
  type BudgetInput,
  type OrderBudgetFragment,
} from "../api/generated/graphql";
import { request } from "../api/request";
import { FormDialog } from "../ui/Dialog";
import { Checkbox, OpenedAt, TextField } from "../ui/fields";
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

export function BudgetDialog({ order, opener }: { order: OrderBudgetFragment; opener: string }) {
  const save = (values: FormValues) =>
    request(OrderBudgetSetDocument, {
      input: {
        workOrderId: order.id,
        expectedVersion: values.expectedVersion,
        budget: readBudget(values),
        retry: values.checked("retry"),
      },
    });
  return (
    <FormDialog opener={opener} title="The order's budget" submit="Save" done="Saved" onSubmit={save}>
      <OpenedAt version={order.budgetVersion}>
        <p>{describeBudget(order.budget)}</p>
      </OpenedAt>
      <p>An empty field sets no cap.</p>
      <BudgetFields budget={order.budget} />
      <Checkbox name="retry" label="Retry the cards that a budget stopped, if there is now room" defaultChecked />
    </FormDialog>
  );
}
