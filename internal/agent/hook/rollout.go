package hook

import (
	"errors"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
)

// Codex tells its hooks neither a command's exit status nor that a patch failed. Its transcript, the rollout, has both.

const (
	patchTool = "apply_patch"
	// patchRefused is what Codex says of a patch that it has applied no part of.
	patchRefused = "apply_patch verification failed"
	// turnBytes is how far before the rollout's end the calls of the current turn are looked for.
	turnBytes = 256 << 10
)

func codexOutput(e event, mark transcriptMark) output {
	ended := mark.find(func(entry gjson.Result) bool {
		return entry.Get("payload.item.id").Str == mark.CallID && entry.Get("payload.item.exit_code").Type == gjson.Number
	})
	return output{gjson.ParseBytes(e.Response).String(), ended.Get("payload.item.exit_code").Raw}
}

// codexTurn is how much of the conversation the model had read when it asked for the call.
func codexTurn(c *call) string {
	mark := c.markTranscript()
	mark.Offset = max(0, mark.Offset-turnBytes)
	asked := mark.find(func(entry gjson.Result) bool { return entry.Get("payload.call_id").Str == mark.CallID })
	return asked.Get("metadata.sampled_through_sequence").Raw
}

// receiptOfPatch has no status unless the rollout says that the patch was refused.
func receiptOfPatch(mark transcriptMark) client.ReceiptInput {
	answer := mark.find(func(entry gjson.Result) bool {
		return entry.Get("payload.call_id").Str == mark.CallID && entry.Get("payload.output").Exists()
	}).Get("payload.output").Str
	if !strings.HasPrefix(answer, patchRefused) {
		return client.ReceiptInput{}
	}
	// The lines that follow quote the file.
	why, _, _ := strings.Cut(plaintext.Head(answer, 4*maxErrorLength), "\n")
	receipt := client.ReceiptFor(nil, client.NotDone(errors.New(why)))
	receipt.Secrets = secret.In(why, os.Environ(), nil)
	return receipt
}
