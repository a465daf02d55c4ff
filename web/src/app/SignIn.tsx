import { signIn } from "../api/session";
import { ErrorNotice } from "../ui/Notice";
import { TextField } from "../ui/fields";
import { Form } from "../ui/Form";
import lamp from "./lamp.svg";

export function SignIn({ linkError }: { linkError: Error | null }) {
  return (
    <main className="gate">
      <div className="panel stack">
        <img src={lamp} alt="" width={40} height={40} />
        <h1>Sign in to Andon</h1>
        <ErrorNotice error={linkError} />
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
