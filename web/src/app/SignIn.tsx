import { useQuery } from "@tanstack/react-query";
import { readProvider, signIn } from "../api/session";
import { ErrorNotice } from "../ui/Notice";
import { TextField } from "../ui/fields";
import { Form } from "../ui/Form";
import lamp from "./lamp.svg";

export function SignIn({ linkError }: { linkError: Error | null }) {
  const provider = useQuery({ queryKey: ["provider"], queryFn: readProvider }).data;
  const next = encodeURIComponent(location.pathname + location.search);
  return (
    <main className="gate">
      <div className="panel stack">
        <img src={lamp} alt="" width={40} height={40} />
        <h1>Sign in to Andon</h1>
        <ErrorNotice error={linkError} />
        {provider?.url && (
          <>
            <a className="button primary" href={`${provider.url}?next=${next}`}>
              Continue with {provider.name}
            </a>
            <p className="muted">Or use a token.</p>
          </>
        )}
        <Form submit="Sign in" onSubmit={(values) => signIn(values.text("token"))}>
          <TextField name="token" label="Token" type="password" autoComplete="current-password" required autoFocus />
        </Form>
        <p className="muted">
          Or run <code>andon dashboard</code> for a link that signs you in.
        </p>
      </div>
    </main>
  );
}
