import { Users } from "lucide-react";
import { useState } from "react";
import { useData } from "../api/cache";
import {
  UserRestoreDocument,
  UsersDocument,
  UserTokenCreateDocument,
  type UserFragment,
} from "../api/generated/graphql";
import { request } from "../api/request";
import { useCan } from "../app/caller";
import { FactoryLimit } from "../settings/FactoryLimit";
import { NewSecret } from "../settings/NewSecret";
import { Badge } from "../ui/Badge";
import { FormDialog } from "../ui/Dialog";
import { Empty } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { useSearch } from "../ui/search";
import { PagedTable } from "../ui/Table";
import { Time } from "../ui/Time";
import { words } from "../ui/words";
import { AddPerson, ChangePerson } from "./PersonDialogs";
import { RemovePerson } from "./RemovePerson";

type OnToken = (holder: string, secret: string) => void;

function Controls({ person, onToken }: { person: UserFragment; onToken: OnToken }) {
  const { id, name } = person;
  if (person.removedAt) {
    return (
      <FormDialog
        opener="Restore"
        openerClass="quiet"
        openerLabel={`Restore ${name}`}
        title={`Restore ${name}?`}
        submit="Restore"
        done="Restored"
        onSubmit={() => request(UserRestoreDocument, { id })}
      >
        <p>They may sign in again. Their old tokens, grants and approvals do not come back.</p>
      </FormDialog>
    );
  }
  return (
    <span className="links">
      <ChangePerson person={person} />
      <FormDialog
        opener="New token"
        openerClass="quiet"
        openerLabel={`New token for ${name}`}
        title={`New token for ${name}`}
        submit="Create"
        onSubmit={async () => onToken(name, (await request(UserTokenCreateDocument, { id })).userTokenCreate.secret)}
      >
        <p>Whoever holds it acts as {name}. The tokens that they have keep working.</p>
      </FormDialog>
      <RemovePerson person={person} />
    </span>
  );
}

function stateOf({ removedAt, linked, signedInAt, email }: UserFragment) {
  if (removedAt) return <Badge>Removed</Badge>;
  if (linked && signedInAt) return <Time at={signedInAt} />;
  return <span className="muted">{email ? "Not yet" : "Uses tokens"}</span>;
}

export function PeopleScreen() {
  const canAdminister = useCan("ADMINISTER");
  const query = useData(UsersDocument, useSearch().window("newest"), { enabled: canAdminister });
  const [made, setMade] = useState<{ holder: string; secret: string }>();
  const onToken: OnToken = (holder, secret) => setMade({ holder, secret });
  if (!canAdminister) {
    return (
      <Page title="People">
        <Empty icon={Users} title="Only an owner manages people" />
      </Page>
    );
  }
  const present = query.data?.users.nodes.filter(({ removedAt }) => !removedAt) ?? [];
  return (
    <Page title="People" actions={<AddPerson onToken={onToken} />}>
      {made && <NewSecret {...made} onHide={() => setMade(undefined)} />}
      {present.some(({ linked }) => linked) && present.some(({ email }) => !email) && (
        <Notice tone="warn">
          Someone with no address who also signs in at the provider is listed twice, and counts as two people.
        </Notice>
      )}
      <PagedTable
        label="People"
        query={query}
        pick={(data) => data.users}
        empty={
          <Empty icon={Users} title="Nobody has been added">
            Working alone, you need nobody here. Add each member of a team, and the record says who did what.
          </Empty>
        }
        main="Name"
        columns={{
          Name: ({ name, email }) => (
            <>
              {name} {email !== name && <small>{email}</small>}
            </>
          ),
          Role: ({ role }) => words(role),
          Groups: ({ groups }) => groups.join(", "),
          Factories: ({ factories }) => <FactoryLimit factories={factories} />,
          "Signed in": stateOf,
          Access: (person) => <Controls person={person} onToken={onToken} />,
        }}
      />
    </Page>
  );
}
