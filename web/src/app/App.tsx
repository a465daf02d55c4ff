import { useQuery } from "@tanstack/react-query";
import { forgetSession, readOnce, sessionKey } from "../api/cache";
import { readSession } from "../api/session";
import { Failure } from "../ui/Loaded";
import { CallerContext } from "./caller";
import { Screens } from "./Screens";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

export function App({ linkError }: { linkError: Error | null }) {
  const session = useQuery({ queryKey: sessionKey, queryFn: readSession, ...readOnce, refetchOnWindowFocus: "always" });
  if (session.data === null) return <SignIn linkError={linkError} />;
  if (session.data === undefined) {
    return (
      <main className="gate">
        {session.error && (
          <div className="stack tight">
            <Failure error={session.error} retry={session.refetch} />
            <button className="quiet" onClick={forgetSession}>
              Sign in with another token
            </button>
          </div>
        )}
      </main>
    );
  }
  return (
    <CallerContext key={session.data.me.tokenId} value={session.data.me}>
      <Shell cursor={session.data.feedCursor}>
        <Screens />
      </Shell>
    </CallerContext>
  );
}
