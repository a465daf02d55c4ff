import { useQuery } from "@tanstack/react-query";
import { readOnce, sessionKey } from "../api/cache";
import { SessionDocument, type SessionQuery } from "../api/generated/graphql";
import { hasCode, request } from "../api/request";
import { Failure } from "../ui/Loaded";
import { CallerContext } from "./caller";
import { Screens } from "./Screens";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

async function readSession(): Promise<SessionQuery | null> {
  try {
    return await request(SessionDocument, {});
  } catch (error) {
    if (hasCode(error, "UNAUTHENTICATED")) return null;
    throw error;
  }
}

export function App({ linkError }: { linkError: Error | null }) {
  const session = useQuery({ queryKey: sessionKey, queryFn: readSession, ...readOnce });
  if (session.data === null) return <SignIn linkError={linkError} />;
  if (session.data === undefined) {
    return <main className="gate">{session.error && <Failure error={session.error} retry={session.refetch} />}</main>;
  }
  return (
    <CallerContext value={session.data.me}>
      <Shell cursor={session.data.feedCursor}>
        <Screens />
      </Shell>
    </CallerContext>
  );
}
