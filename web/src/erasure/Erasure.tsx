import { useState } from "react";
import { readOnce, useData } from "../api/cache";
import {
  OrderEraseDocument,
  OrderErasurePlanDocument,
  RunEraseDocument,
  RunErasurePlanDocument,
  type ErasureFragment,
  type ErasurePlanFragment,
  type TypedDocumentString,
} from "../api/generated/graphql";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { Dialog } from "../ui/Dialog";
import { Facts } from "../ui/Facts";
import { Form } from "../ui/Form";
import { Loading } from "../ui/Loaded";
import { ErrorNotice, Notice } from "../ui/Notice";
import { dateOf } from "../ui/Time";
import { count } from "../ui/words";

export function ErasedNotice({ erasure }: { erasure: ErasureFragment | null }) {
  if (!erasure) return null;
  return (
    <Notice tone={erasure.finished ? "neutral" : "warn"}>
      <p className="text">
        Its texts were erased by {erasure.by ?? "the retention period"} on {dateOf(erasure.createdAt)}.{" "}
        {erasure.finished ? "Its figures and signed events remain." : "Some are still being removed."}
      </p>
    </Notice>
  );
}

interface Work {
  id: string;
  erasure: ErasureFragment | null;
}

export function EraseOrder({ order }: { order: Work & { landings: { toLand: number } } }) {
  const erase = () => request(OrderEraseDocument, { id: order.id });
  return (
    <Erase what="order" work={order} planOf={OrderErasurePlanDocument} erase={erase} toLand={order.landings.toLand} />
  );
}

/** For a run that has no order. Any other is erased with its order. */
export function EraseRun({ run }: { run: Work }) {
  const erase = () => request(RunEraseDocument, { id: run.id });
  return <Erase what="run" work={run} planOf={RunErasurePlanDocument} erase={erase} toLand={0} />;
}

interface Props {
  what: string;
  work: Work;
  planOf: TypedDocumentString<{ plan: ErasurePlanFragment }, { id: string }>;
  erase: () => Promise<unknown>;
  toLand: number;
}

function Erase(props: Props) {
  const [open, setOpen] = useState(false);
  if (!useCan("ADMINISTER")) return null;
  return (
    <>
      {!props.work.erasure?.finished && (
        <button type="button" onClick={() => setOpen(true)}>
          Erase
        </button>
      )}
      {open && <EraseDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

/** Shows what will go before it can be confirmed, or why the server would refuse. */
function EraseDialog({ what, work, planOf, erase, toLand, onClose }: Props & { onClose: () => void }) {
  const { data, error } = useData(planOf, { id: work.id }, { ...readOnce, gcTime: 0 });
  return (
    <Dialog title={`Erase this ${what}`} onClose={onClose}>
      <Form submit="Erase" done="Erased" danger disabled={!data} onSubmit={erase} onDone={onClose} onCancel={onClose}>
        <p>Its inputs, arguments, results, logs and every other text are removed. This cannot be undone.</p>
        {data && <Plan plan={data.plan} toLand={toLand} />}
        {!data && !error && <Loading />}
        <ErrorNotice error={error} />
      </Form>
    </Dialog>
  );
}

function Plan({ plan, toLand }: { plan: ErasurePlanFragment; toLand: number }) {
  const { items, runs, attempts, decisions, grants } = plan;
  const counts = { item: items, run: runs, attempt: attempts, decision: decisions, "standing grant": grants };
  return (
    <Facts
      of={{
        Erases: Object.entries(counts)
          .flatMap(([noun, amount]) => (amount > 0 ? count(amount, noun) : []))
          .join(", "),
        "Along with": plan.continuations.join("\n"),
        Keeps:
          "IDs, statuses, figures, digests, signed events, and names, such as those of people, actions and signals",
        "Not landed": toLand > 0 && `${count(toLand, "item")}, which can then be merged only with git`,
        "Came from":
          plan.hasOrigin &&
          `${plan.originId ?? "An order in another factory"}, which has the same goal, title and input until you erase it too`,
      }}
    />
  );
}
