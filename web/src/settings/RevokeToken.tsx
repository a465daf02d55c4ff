import { useState } from "react";
import { useData } from "../api/cache";
import { DescendantsDocument, TokenRevokeDocument, type TokenFragment } from "../api/generated/graphql";
import { nodeOf } from "../api/node";
import { request } from "../api/request";
import { Badge } from "../ui/Badge";
import { Dialog } from "../ui/Dialog";
import { Checkbox } from "../ui/fields";
import { Form } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { count, words } from "../ui/words";

function RevokeDialog({ token: { id, name, revokedAt }, onClose }: { token: TokenFragment; onClose: () => void }) {
  const query = useData(DescendantsDocument, { id }, { gcTime: 0 });
  const descendants = (query.data && nodeOf(query.data)?.descendants) ?? [];
  return (
    <Dialog title={revokedAt ? `Revoke what ${name} made?` : `Revoke ${name}?`} onClose={onClose}>
      <Loaded query={query}>
        {() => (
          <Form
            submit="Revoke"
            danger
            disabled={revokedAt !== null && descendants.length === 0}
            done="Revoked"
            onDone={onClose}
            onCancel={onClose}
            onSubmit={(values) =>
              request(TokenRevokeDocument, { input: { tokenId: id, keepDescendants: values.checked("keep") } })
            }
          >
            {!revokedAt && (
              <p>It stops working at once, and so do its subscriptions and sessions. This cannot be undone.</p>
            )}
            {descendants.length > 0 ? (
              <>
                <p>This also revokes {count(descendants.length, "token")} that it made, itself or through another:</p>
                <ul className="rows" aria-label="Tokens that it made">
                  {descendants.map((made) => (
                    <li key={made.id}>
                      <strong className="text">{made.name}</strong>{" "}
                      <small>
                        {words(made.role)}
                        {made.userName && `, of ${made.userName}`}
                      </small>
                    </li>
                  ))}
                </ul>
                {!revokedAt && <Checkbox name="keep" label="Keep them working" />}
              </>
            ) : (
              revokedAt && <p>None of the tokens that it made still works.</p>
            )}
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}

/** Revokes a token with those that it made. A revoked owner's may have been kept, and can be revoked later. */
export function RevokeToken({ token }: { token: TokenFragment }) {
  const [open, setOpen] = useState(false);
  const { name, role, revokedAt } = token;
  return (
    <span className="links">
      {revokedAt && <Badge>Revoked</Badge>}
      {(!revokedAt || role === "OWNER") && (
        <button
          className="quiet"
          aria-label={revokedAt ? `Tokens it made: ${name}` : `Revoke ${name}`}
          onClick={() => setOpen(true)}
        >
          {revokedAt ? "Tokens it made" : "Revoke"}
        </button>
      )}
      {open && <RevokeDialog token={token} onClose={() => setOpen(false)} />}
    </span>
  );
}
