import type { PreparedInputFragment } from "../api/generated/graphql";
import { Badge, Status } from "../ui/Badge";
import { Code } from "../ui/Code";
import { Facts } from "../ui/Facts";
import { Meter } from "../ui/Meter";
import { describeUsage } from "../ui/usage";
import { words } from "../ui/words";

/** An input as it was fitted to one model, and what came of it. */
export function PreparedInput({ input }: { input: PreparedInputFragment }) {
  const { estimatedTokens, maxInputTokens } = input;
  const usage = `About ${estimatedTokens.toLocaleString()} of ${maxInputTokens.toLocaleString()} tokens`;
  const texts = Object.entries({
    "The input": input.input,
    "The reply": input.reply,
    "Its reasoning": input.reasoning,
  });
  return (
    <li className="panel stack">
      <div className="row">
        <h3>{input.model}</h3>
        {input.result ? <Status of={input.result} /> : <Badge>No result</Badge>}
        {input.repair && <Badge tone="warn">Repair</Badge>}
      </div>
      <Facts
        of={{
          "Context usage": (
            <>
              {usage}
              <Meter
                label={usage}
                whole={maxInputTokens}
                parts={[{ label: "Input", amount: estimatedTokens, tone: input.cuts.length > 0 ? "warn" : "busy" }]}
              />
            </>
          ),
          "Cut to fit": input.cuts.join("\n") || "Nothing",
          Prompt: `${input.prompt} v${input.promptVersion}, with instructions v${input.instructionVersion}`,
          Memory: input.memory.map(({ name, version }) => `${name} v${version}`).join(", "),
          Rung: words(input.tier),
          Detail: input.detail,
          Usage: input.usage && describeUsage(input.usage),
          Latency: input.latencySeconds !== null && `${input.latencySeconds.toFixed(2)} s`,
          Settings: input.settings !== null && <code>{JSON.stringify(input.settings)}</code>,
          Response: input.responseId && <code>{input.responseId}</code>,
          "Input hash": <code>{input.inputHash}</code>,
        }}
      />
      {texts.map(
        ([title, text]) =>
          text && (
            <details key={title}>
              <summary>{title}</summary>
              <Code>{text}</Code>
            </details>
          ),
      )}
      {input.input === null && (
        <small>
          The text of inputs and replies is kept only under <code>readableEvidence</code>.
        </small>
      )}
    </li>
  );
}
