import { Plus, X } from "lucide-react";
import { useState, type SyntheticEvent } from "react";
import { useLocation } from "wouter";
import { useData } from "../api/cache";
import { autonomies } from "../api/enums";
import { IntakesDocument, OrderCreateDocument, type WorkOrderItemInput } from "../api/generated/graphql";
import { faultsOf, request, type Fault } from "../api/request";
import { useCan } from "../app/caller";
import { usePlace } from "../app/paths";
import { InvalidFields } from "../ui/fieldErrors";
import { SelectField, TextArea, TextField } from "../ui/fields";
import { Form } from "../ui/Form";
import type { FormValues } from "../ui/formValues";
import { Empty } from "../ui/Loaded";
import { ObjectPage } from "../ui/ObjectPage";
import { Page } from "../ui/Page";
import { useStored } from "../ui/stored";
import { sentence, words } from "../ui/words";
import { BudgetFields, readBudget } from "./budget";
import { budgetOf, emptyDraft, type OrderDraft } from "./orderDraft";

const labelsHint = "With commas between. Lists can be narrowed to a label.";

/** A label may have spaces, so only commas divide them. */
const readLabels = (text: string) => text.split(",").flatMap((label) => label.trim() || []);

function readItem(values: FormValues, n: number): WorkOrderItemInput {
  const key = values.text(`key${n}`);
  return {
    key,
    title: values.text(`title${n}`),
    intake: values.text(`intake${n}`),
    dependsOn: values.list(`dependsOn${n}`),
    labels: readLabels(values.text(`labels${n}`)),
    input: values.json(`input${n}`, `The input of ${key}`),
  };
}

/** Turns the server's paths, such as items[1].dependsOn[0], into the form's fields. */
function placeFaults(faults: Fault[], items: number[]): InvalidFields {
  const fields = new Map<string, string>();
  const lines = faults.map(({ path, message }) => {
    const [, index, field = ""] = /^(?:items\[(\d+)\]\.|budget\.)?(\w*)/.exec(path) ?? [];
    const name = index ? `${field}${items[Number(index)]}` : field;
    fields.set(name, [fields.get(name), sentence(message)].filter(Boolean).join(" "));
    return `${index ? `Item ${Number(index) + 1}` : words(field)}: ${message}`;
  });
  return new InvalidFields(["The order was not placed.", ...lines].join("\n"), fields);
}

interface ItemProps {
  /** It names the item's fields, and stays when an earlier item is removed. */
  n: number;
  position: number;
  intakes: string[];
  typed: OrderDraft["typed"];
  onRemove?: () => void;
}

function ItemFields({ n, position, intakes, typed, onRemove }: ItemProps) {
  const field = (name: string, first?: string) => ({
    name: `${name}${n}`,
    defaultValue: typed[`${name}${n}`] ?? first,
  });
  return (
    <fieldset className="panel stack" aria-label={`Item ${position}`}>
      <h4>Item {position}</h4>
      <TextField {...field("title")} label="What is to be done" required />
      <div className="columns">
        <SelectField {...field("intake")} label="Starts at" options={intakes} />
        <TextField {...field("key", `item-${n}`)} label="Key" required />
        <TextField {...field("dependsOn")} label="After these keys (optional)" />
        <TextField {...field("labels")} label="Its labels (optional)" />
      </div>
      <TextArea {...field("input")} label="Input, as JSON (optional)" className="mono" rows={1} />
      {onRemove && (
        <button type="button" className="icon close" aria-label={`Remove item ${position}`} onClick={onRemove}>
          <X />
        </button>
      )}
    </fieldset>
  );
}

function OrderForm({ intakes, onDiscard }: { intakes: string[]; onDiscard: () => void }) {
  const { factory, paths } = usePlace();
  const [, navigate] = useLocation();
  const [stored, store] = useStored<OrderDraft>(`andon.order.${factory}`);
  const [first] = useState(() => stored ?? emptyDraft());
  const draft = stored ?? first;
  const { items, idempotencyKey } = draft;
  const { typed } = first;
  const budget = budgetOf(first);

  const setItems = (next: number[]) => store({ ...draft, items: next, lastItem: Math.max(draft.lastItem, ...next) });
  function keep({ target }: SyntheticEvent) {
    const { name, value } = target as HTMLInputElement;
    store({ ...draft, typed: { ...draft.typed, [name]: value } });
  }
  function discard() {
    store(null);
    onDiscard();
  }
  async function create(values: FormValues) {
    const input = {
      factory,
      idempotencyKey,
      goal: values.text("goal"),
      labels: readLabels(values.text("labels")),
      items: items.map((n) => readItem(values, n)),
      autonomy: values.oneOf("autonomy", autonomies),
      budget: readBudget(values),
    };
    const { workOrderCreate } = await request(OrderCreateDocument, { input }).catch((error: unknown) => {
      const faults = faultsOf(error);
      throw faults ? placeFaults(faults, items) : error;
    });
    store(null);
    navigate(paths.order(workOrderCreate.workOrder.id));
  }
  return (
    <Form submit="Place the order" done="Ordered" onSubmit={create} ignoreEnter>
      <div className="stack" onChange={keep}>
        <TextField name="goal" label="Goal" defaultValue={typed.goal} required autoFocus />
        <TextField name="labels" label="The order's labels (optional)" hint={labelsHint} defaultValue={typed.labels} />
        <h2>Items</h2>
        {items.map((n, i) => (
          <ItemFields
            key={n}
            n={n}
            position={i + 1}
            intakes={intakes}
            typed={typed}
            onRemove={items.length > 1 ? () => setItems(items.filter((other) => other !== n)) : undefined}
          />
        ))}
        <div className="row spread">
          <button type="button" onClick={() => setItems([...items, draft.lastItem + 1])}>
            <Plus /> Add an item
          </button>
          {stored && (
            <button type="button" className="quiet" onClick={discard}>
              Discard the draft
            </button>
          )}
        </div>
        <details open={Object.values(budget).some((cap) => cap !== null) || Boolean(typed.autonomy)}>
          <summary>Budget and autonomy</summary>
          <div className="stack">
            <BudgetFields budget={budget} />
            <SelectField
              name="autonomy"
              label="Cap on the planner"
              none="The factory's"
              options={autonomies}
              describe={words}
              defaultValue={typed.autonomy}
            />
          </div>
        </details>
      </div>
    </Form>
  );
}

export function NewOrderScreen() {
  const { factory, paths } = usePlace();
  const query = useData(IntakesDocument, { factory });
  const canOrder = useCan("ORDER");
  const [discards, setDiscards] = useState(0);
  const parent = { label: "Work orders", href: paths.orders };
  return (
    <ObjectPage what="factory" parent={parent} query={query} pick={(data) => data.factory}>
      {({ workflows }) => (
        <Page title="New work order" parent={parent} narrow>
          {canOrder ? (
            <OrderForm
              key={`${factory} ${discards}`}
              intakes={workflows.flatMap(({ intakes }) => intakes)}
              onDiscard={() => setDiscards(discards + 1)}
            />
          ) : (
            <Empty title="Your token cannot order work" />
          )}
        </Page>
      )}
    </ObjectPage>
  );
}
