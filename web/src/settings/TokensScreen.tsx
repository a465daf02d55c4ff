import { KeyRound, Plus } from "lucide-react";
import { use, useState } from "react";
import { useData } from "../api/cache";
import { tokenRoles } from "../api/enums";
import { TokenCreateDocument, TokensDocument, type TokenRole } from "../api/generated/graphql";
import { request } from "../api/request";
import { CallerContext, useCan } from "../app/caller";
import { Code } from "../ui/Code";
import { FormDialog } from "../ui/Dialog";
import { SelectField, TextField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { Empty } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { useSearch } from "../ui/search";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { words } from "../ui/words";
import { RevokeToken } from "./RevokeToken";

const dayMs = 86_400_000;

const roleHints: Record<TokenRole, string> = {
  VIEWER: "reads and subscribes",
  INTAKE: "reads, orders work and sends signals",
  OPERATOR: "orders work, decides, recovers and reads",
  OWNER: "may do everything",
  WORKER: "claims and starts runs",
  SERVICE: "sends the receipts of the service that it is named for",
};

function CreateDialog({ onCreated }: { onCreated: (secret: string) => void }) {
  const reach = use(CallerContext).factories;
  async function create(values: FormValues) {
    const [days, factories] = [values.number("days"), values.list("factories")];
    const input = {
      name: values.text("name"),
      role: values.oneOf("role", tokenRoles) ?? "VIEWER",
      factories: factories.length > 0 ? factories : reach,
      expiresAt: days === null ? null : new Date(Date.now() + days * dayMs).toISOString(),
    };
    onCreated((await request(TokenCreateDocument, { input })).tokenCreate.secret);
  }
  return (
    <FormDialog
      opener={
        <>
          <Plus /> New token
        </>
      }
      openerClass="primary"
      title="New token"
      submit="Create"
      onSubmit={create}
    >
      <TextField name="name" label="Name" hint="Who or what will hold it. Decisions and evidence show this." required />
      <SelectField
        name="role"
        label="Role"
        options={tokenRoles}
        describe={(role) => `${words(role)}: ${roleHints[role]}`}
      />
      <div className="columns">
        <TextField name="factories" label="Only these factories" hint="Empty means all that you reach." />
        <TextField name="days" label="Expires after days" type="number" min={1} max={36500} hint="Empty means never." />
      </div>
    </FormDialog>
  );
}

export function TokensScreen() {
  const canAdminister = useCan("ADMINISTER");
  const query = useData(TokensDocument, useSearch().window("newest"), { enabled: canAdminister });
  const [secret, setSecret] = useState<string>();
  if (!canAdminister) {
    return (
      <Page title="Tokens">
        <Empty icon={KeyRound} title="Only an owner manages tokens" />
      </Page>
    );
  }
  return (
    <Page title="Tokens" actions={<CreateDialog onCreated={setSecret} />}>
      {secret && (
        <Notice tone="good">
          <p>Copy the new token now. It cannot be shown again.</p>
          <Code>{secret}</Code>
          <button onClick={() => setSecret(undefined)}>Hide it</button>
        </Notice>
      )}
      <PagedTable
        label="Tokens"
        query={query}
        pick={(data) => data.tokens}
        empty={<Empty icon={KeyRound} title="No tokens yet" />}
        main="Name"
        columns={{
          Name: ({ name }) => name,
          Role: ({ role }) => words(role),
          Factories: ({ factories }) => factories?.join(", ") ?? "All",
          Made: ({ createdAt }) => <Time at={createdAt} />,
          Expires: ({ expiresAt }) => (expiresAt ? <Time at={expiresAt} /> : "Never"),
          Access: (token) => <RevokeToken token={token} />,
        }}
      />
    </Page>
  );
}
