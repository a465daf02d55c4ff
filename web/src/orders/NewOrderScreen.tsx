import { Plus, X } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { useData } from "../api/cache";
import { autonomies } from "../api/enums";
import { IntakesDocument, OrderCreateDocument, type WorkOrderItemInput } from "../api/generated/graphql";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { usePlace } from "../app/paths";
import { SelectField, TextArea, TextField } from "../ui/fields";
import { Form } from "../ui/Form";
import type { FormValues } from "../ui/formValues";
import { Empty } from "../ui/Loaded";
import { ObjectPage } from "../ui/ObjectPage";
import { Page } from "../ui/Page";
import { words } from "../ui/words";
import { BudgetFields, readBudget } from "./budget";

function readItem(values: FormValues, n: number): WorkOrderItemInput {
  const key = values.text(`key${n}`);
  return {
    key,
    title: values.text(`title${n}`),
    intake: values.text(`intake${n}`),
    dependsOn: values.list(`after${n}`),
    input: values.json(`input${n}`, `The input of ${key}`),
  };
}

function ItemFields({ n, intakes, onRemove }: { n: number; intakes: string[]; onRemove?: () => void }) {
  return (
    <fieldset className="panel stack" aria-label={`Item ${n}`}>
      <TextField name={`title${n}`} label="What is to be done" required />
      <div className="columns">
        <SelectField name={`intake${n}`} label="Starts at" options={intakes} />
        <TextField name={`key${n}`} label="Key" defaultValue={`item-${n}`} required />
        <TextField name={`after${n}`} label="After these keys (optional)" />
      </div>
      <TextArea name={`input${n}`} label="Input, as JSON (optional)" className="mono" rows={1} />
      {onRemove && (
        <button type="button" className="icon close" aria-label={`Remove item ${n}`} onClick={onRemove}>
          <X />
        </button>
      )}
    </fieldset>
  );
}

function OrderForm({ intakes }: { intakes: string[] }) {
  const { factory, paths } = usePlace();
  const [, navigate] = useLocation();
  const [items, setItems] = useState([1]);
  // One key for the form's life, so that sending it again after a lost answer places one order.
  const [idempotencyKey] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join("-"));
  async function create(values: FormValues) {
    const input = {
      factory,
      idempotencyKey,
      goal: values.text("goal"),
      items: items.map((n) => readItem(values, n)),
      autonomy: values.oneOf("autonomy", autonomies),
      budget: readBudget(values),
    };
    const { workOrderCreate } = await request(OrderCreateDocument, { input });
    navigate(paths.order(workOrderCreate.workOrder.id));
  }
  return (
    <Form submit="Place the order" done="Ordered" onSubmit={create}>
      <TextField name="goal" label="Goal" required autoFocus />
      <h2>Items</h2>
      {items.map((n) => (
        <ItemFields
          key={n}
          n={n}
          intakes={intakes}
          onRemove={items.length > 1 ? () => setItems(items.filter((other) => other !== n)) : undefined}
        />
      ))}
      <button type="button" onClick={() => setItems([...items, Math.max(...items) + 1])}>
        <Plus /> Add an item
      </button>
      <details>
        <summary>Budget and autonomy</summary>
        <div className="stack">
          <BudgetFields />
          <SelectField
            name="autonomy"
            label="Cap on the planner"
            none="The factory's"
            options={autonomies}
            describe={words}
          />
        </div>
      </details>
    </Form>
  );
}

export function NewOrderScreen() {
  const { factory, paths } = usePlace();
  const query = useData(IntakesDocument, { factory });
  const canOrder = useCan("ORDER");
  const parent = { label: "Work orders", href: paths.orders };
  return (
    <ObjectPage what="factory" parent={parent} query={query} pick={(data) => data.factory}>
      {({ workflows }) => (
        <Page title="New work order" parent={parent} narrow>
          {canOrder ? (
            <OrderForm intakes={workflows.flatMap(({ intakes }) => intakes)} />
          ) : (
            <Empty title="Your token cannot order work" />
          )}
        </Page>
      )}
    </ObjectPage>
  );
}
