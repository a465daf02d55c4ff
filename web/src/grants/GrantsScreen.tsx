import { keepPreviousData } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import { Link } from "wouter";
import { useData } from "../api/cache";
import { GrantRevokeDocument, GrantsDocument, type GrantFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { usePlace } from "../app/paths";
import { Status } from "../ui/Badge";
import { FormDialog } from "../ui/Dialog";
import { Filter } from "../ui/filters";
import { Empty } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { useSearch } from "../ui/search";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { Covers } from "./Covers";

/** A grant is used, and expires, without an event in any feed. */
const pollEveryMs = 5_000;

const stands = ({ status }: GrantFragment) => status === "ACTIVE" || status === "OUTDATED";

function Scope({ grant: { run, workOrder } }: { grant: GrantFragment }) {
  const { paths } = usePlace();
  if (run) return <Link href={paths.run(run.id)}>One run</Link>;
  return workOrder ? <Link href={paths.order(workOrder.id)}>One order</Link> : "The factory";
}

function Revoke({ grant: { id, description } }: { grant: GrantFragment }) {
  return (
    <FormDialog
      opener="Revoke"
      openerClass="quiet"
      title="Revoke this grant?"
      submit="Revoke"
      done="Revoked"
      danger
      onSubmit={() => request(GrantRevokeDocument, { id })}
    >
      <Covers description={description} />
      <p>
        From now on such calls wait for a person again, in live runs too. What has already started goes on, and a run
        keeps a host that it was already allowed to reach.
      </p>
    </FormDialog>
  );
}

export function GrantsScreen() {
  const { factory } = usePlace();
  const search = useSearch();
  const canOperate = useCan("OPERATE");
  const query = useData(
    GrantsDocument,
    { filter: { factory, standing: search.text("show") !== "all" }, ...search.window("newest") },
    { placeholderData: keepPreviousData, refetchInterval: pollEveryMs },
  );
  return (
    <Page title="Grants">
      <div className="filters">
        <Filter name="show" label="Show" none="Those that stand" options={["all"]} describe={() => "All"} />
      </div>
      <PagedTable
        label="Grants"
        query={query}
        pick={(data) => data.grants}
        empty={
          <Empty icon={ShieldCheck} title={`No standing grants in ${factory}`}>
            When a call waits in the inbox, “Allow like calls” makes one. Each factory lists its own.
          </Empty>
        }
        main="Covers"
        columns={{
          Status: (grant) => <Status of={grant.status} />,
          Covers: (grant) => (
            <div className="stack tight">
              <Covers description={grant.description} />
              <small className="text">
                {grant.id} · policy {grant.policy} · by {grant.grantedBy}
                {grant.revokedBy && ` · revoked by ${grant.revokedBy}`}
              </small>
            </div>
          ),
          For: (grant) => <Scope grant={grant} />,
          Uses: ({ uses, maxUses }) => (maxUses === null ? uses : `${uses} of ${maxUses}`),
          Expires: (grant) => stands(grant) && <Time at={grant.expiresAt} />,
          ...(canOperate && { Access: (grant: GrantFragment) => stands(grant) && <Revoke grant={grant} /> }),
        }}
      />
    </Page>
  );
}
