import { useQuery } from "@tanstack/react-query";
import { useLayoutEffect, useRef, useState } from "react";
import { cache } from "../api/cache";
import { RunLogDocument } from "../api/generated/graphql";
import { request } from "../api/request";
import { reveal } from "../text/reveal";
import { download } from "../ui/download";
import { Notice } from "../ui/Notice";
import { Section } from "../ui/Page";

interface Read {
  /** Each read adds a part, so that the page lays out only what is new. */
  parts: string[];
  next: number;
  ended: boolean;
}

const readEveryMs = 1_000;
const longestReadMs = 30_000;
/** Past either, the page starts again from what the server has kept, which is bounded. */
const [mostCharacters, mostParts] = [2_000_000, 2_000];
const atEndWithinPx = 24;

async function readOn(id: string, earlier?: Read): Promise<Read> {
  const held = earlier?.parts.reduce((sum, part) => sum + part.length, 0) ?? 0;
  const kept = earlier && held < mostCharacters && earlier.parts.length < mostParts ? earlier : { parts: [], next: 0 };
  const { run } = await request(RunLogDocument, { id, after: kept.next }, AbortSignal.timeout(longestReadMs));
  const { text = "", next = kept.next, ended = true } = run?.log ?? {};
  return { parts: text ? [...kept.parts, reveal(text)] : kept.parts, next, ended };
}

function useLog(id: string) {
  const queryKey = ["log", id];
  return useQuery({
    queryKey,
    queryFn: () => readOn(id, cache.getQueryData<Read>(queryKey)),
    refetchInterval: ({ state }) => !state.data?.ended && readEveryMs,
    meta: { live: false },
  });
}

/** Shows the end of a log as it grows, unless its reader has scrolled up. */
function Lines({ parts }: { parts: string[] }) {
  const box = useRef<HTMLPreElement>(null);
  const [following, setFollowing] = useState(true);
  useLayoutEffect(() => {
    if (following) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [parts, following]);
  return (
    <div className="log">
      <pre
        ref={box}
        className="code"
        role="log"
        aria-label="The run's output"
        aria-live="off"
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          setFollowing(scrollHeight - scrollTop - clientHeight < atEndWithinPx);
        }}
      >
        {parts.map((part, i) => (
          <span key={i}>{part}</span>
        ))}
      </pre>
      {!following && <button onClick={() => setFollowing(true)}>Go to the end</button>}
    </div>
  );
}

/** What a run's program has printed. Unless it is expected, it takes no room while there is none. */
export function Log({ runId, expected }: { runId: string; expected: boolean }) {
  const { data, error } = useLog(runId);
  const parts = data?.parts ?? [];
  if (!expected && parts.length === 0) return null;
  return (
    <Section
      title="Output"
      about={data && !data.ended && "It is shown here as it comes."}
      actions={parts.length > 0 && <button onClick={() => download(`${runId}.log`, parts.join(""))}>Download</button>}
    >
      {parts.length > 0 && <Lines parts={parts} />}
      {data && parts.length === 0 && (
        <p className="muted">{data.ended ? "It printed nothing, or its worker keeps no log." : "Nothing yet."}</p>
      )}
      {error && !data && <Notice tone="bad">The output could not be loaded. {error.message}</Notice>}
    </Section>
  );
}
