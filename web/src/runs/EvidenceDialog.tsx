import { Download } from "lucide-react";
import { EvidenceDocument } from "../api/generated/graphql";
import { request } from "../api/request";
import { Code } from "../ui/Code";
import { FormDialog } from "../ui/Dialog";
import { download } from "../ui/download";
import { Checkbox } from "../ui/fields";
import type { FormValues } from "../ui/formValues";

export function EvidenceDialog({ runId }: { runId: string }) {
  const file = `${runId}.jsonl`;
  async function save(values: FormValues) {
    const { run } = await request(EvidenceDocument, { id: runId, disclose: values.checked("disclose") });
    if (!run) throw new Error("There is no such run.");
    download(file, `${run.evidence}\n`);
  }
  return (
    <FormDialog
      opener={
        <>
          <Download /> Evidence
        </>
      }
      title="Download the evidence"
      submit="Download"
      onSubmit={save}
    >
      <p>
        The file has the run's signed events. Anyone can check it offline against{" "}
        <a href="/.well-known/jwks.json" download="jwks.json">
          the public keys
        </a>
        :
      </p>
      <Code>{`andon verify ${file} --keys jwks.json`}</Code>
      <Checkbox name="disclose" label="Include arguments, observations and notes, beside their digests" />
    </FormDialog>
  );
}
