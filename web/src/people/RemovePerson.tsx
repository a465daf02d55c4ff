import { useState } from "react";
import { useData } from "../api/cache";
import { UserRemoveDocument, UserTokensDocument, type UserFragment } from "../api/generated/graphql";
import { nodeOf } from "../api/node";
import { request } from "../api/request";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { count, words } from "../ui/words";

function RemoveDialog({ person: { id, name }, onClose }: { person: UserFragment; onClose: () => void }) {
  const query = useData(UserTokensDocument, { id }, { gcTime: 0 });
  const tokens = (query.data && nodeOf(query.data)?.tokens) ?? [];
  return (
    <Dialog title={`Remove ${name}?`} onClose={onClose}>
      <Loaded query={query}>
        {() => (
          <Form
            submit="Remove"
            danger
            done="Removed"
            onDone={onClose}
            onCancel={onClose}
            onSubmit={() => request(UserRemoveDocument, { id })}
          >
            <p>
              This ends their feeds, standing grants and unused approvals, and {count(tokens.length, "token")}. They
              cannot sign in until an owner restores them.
            </p>
            {tokens.length > 0 && (
              <ul className="rows" aria-label="Their tokens">
                {tokens.map((token) => (
                  <li key={token.id}>
                    <strong className="text">{token.name}</strong>{" "}
                    <small>{token.isSignIn ? "Sign-in" : words(token.role)}</small>
                  </li>
                ))}
              </ul>
            )}
            {tokens.some(({ role }) => role === "WORKER" || role === "SERVICE") && (
              <Notice tone="warn">
                The workers and services that hold these will stop. To keep them going, first give them tokens that
                someone else has made.
              </Notice>
            )}
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}

export function RemovePerson({ person }: { person: UserFragment }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className="quiet" aria-label={`Remove ${person.name}`} onClick={() => setOpen(true)}>
        Remove
      </button>
      {open && <RemoveDialog person={person} onClose={() => setOpen(false)} />}
    </>
  );
}
