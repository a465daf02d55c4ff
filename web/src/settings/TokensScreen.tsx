import { KeyRound, Plus } from "lucide-react";
import { use, useState } from "react";
import { useData } from "../api/cache";
import { tokenRoles } from "../api/enums";
import { TokenCreateDocument, TokensDocument } from "../api/generated/graphql";
import { request } from "../api/request";
import { CallerContext, useCan } from "../app/caller";
import { Badge } from "../ui/Badge";
import { FormDialog } from "../ui/Dialog";
import { SelectField, TextField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { Empty } from "../ui/Loaded";
import { Page } from "../ui/Page";
import { useSearch } from "../ui/search";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { words } from "../ui/words";
import { FactoryLimit, FactoryLimitField } from "./FactoryLimit";
import { NewSecret } from "./NewSecret";
import { RevokeToken } from "./RevokeToken";
import { describeRole, rolesWithin } from "./roles";

const dayMs = 86_400_000;

function CreateDialog({ onCreated }: { onCreated: (secret: string) => void }) {
  const { factories: reach, role, userId } = use(CallerContext);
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
      <TextField
        name="name"
        label="Name"
        hint={
          userId
            ? "What it is for. It never reaches further than you do, and ends if you are removed."
            : "Who or what will hold it. Decisions and evidence show this."
        }
        required
      />
      <SelectField name="role" label="Role" options={rolesWithin(role)} describe={describeRole} />
      <FactoryLimitField />
      <TextField
        name="days"
        label="Expires after days"
        type="number"
        min={1}
        max={36500}
        hint="Empty means as late as you may."
      />
    </FormDialog>
  );
}

export function TokensScreen() {
  const canManage = useCan("ADMINISTER", "OWN_TOKENS");
  const query = useData(TokensDocument, useSearch().window("newest"), { enabled: canManage });
  const [secret, setSecret] = useState<string>();
  if (!canManage) {
    return (
      <Page title="Tokens">
        <Empty icon={KeyRound} title="Only an owner manages tokens" />
      </Page>
    );
  }
  return (
    <Page title="Tokens" actions={<CreateDialog onCreated={setSecret} />}>
      {secret && <NewSecret secret={secret} onHide={() => setSecret(undefined)} />}
      <PagedTable
        label="Tokens"
        query={query}
        pick={(data) => data.tokens}
        empty={<Empty icon={KeyRound} title="No tokens yet" />}
        main="Name"
        columns={{
          Name: ({ name, isSignIn }) => (
            <>
              {name} {isSignIn && <Badge>Sign-in</Badge>}
            </>
          ),
          Person: ({ userName }) => userName ?? <span className="muted">Nobody</span>,
          Role: ({ role }) => words(role),
          Factories: ({ factories }) => <FactoryLimit factories={factories} />,
          Made: ({ createdAt }) => <Time at={createdAt} />,
          Expires: ({ expiresAt }) => (expiresAt ? <Time at={expiresAt} /> : "Never"),
          Access: (token) => <RevokeToken token={token} />,
        }}
      />
    </Page>
  );
}
