package hook

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/spec/loop"
	"github.com/andon/andon/internal/spec/toolcall"
)

// maxFailureBytes leaves the server enough of a line to find the secrets in the part that it keeps.
const maxFailureBytes = 4 * maxErrorLength

// output is what a call printed or answered.
type output struct {
	text string
	// exit is a command's exit status, and is empty if the host did not tell.
	exit string
}

// claudeOutput reads an event of Claude Code, which has one of its own for a failure.
func claudeOutput(e event, _ transcriptMark) output {
	if exit := regexp.MustCompile(`^Exit code (\d+)\s*`).FindStringSubmatch(e.Error); exit != nil {
		return output{e.Error[len(exit[0]):], exit[1]}
	}
	if response := gjson.ParseBytes(e.Response); e.Error == "" && response.Get("stdout").Exists() {
		return output{response.Get("stdout").Str + "\n" + response.Get("stderr").Str, "0"}
	}
	return output{text: cmp.Or(e.Error, string(e.Response))}
}

// geminiOutput reads what Gemini CLI tells its model, where a command's exit status follows its output.
func geminiOutput(e event, _ transcriptMark) output {
	text := gjson.GetBytes(e.Response, "llmContent").String()
	if !toolcall.IsShell(e.Tool) {
		return output{text: text}
	}
	text = strings.TrimSuffix(strings.TrimPrefix(text, "<untrusted_context>\n"), "\n</untrusted_context>")
	ending := regexp.MustCompile(`(?:\nExit Code: (\d+))?(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*\z`)
	from := max(0, len(text)-maxFailureBytes)
	found := ending.FindStringSubmatch(text[from:]) // It matches the end of any text.
	text = strings.TrimPrefix(strings.TrimSuffix(text, found[0]), "Output: ")
	return output{strings.TrimPrefix(text, "(empty)"), cmp.Or(found[1], "0")}
}

// describe adds to a receipt what the gate needs to notice a loop. Of the output, only one line of a failure leaves the machine.
func (c *call) describe(receipt *client.ReceiptInput, open openCall) {
	out := c.Host.output(c.event, open.Mark)
	// Without the credential, nobody can test a guess at the output.
	receipt.Fingerprint = fileName(open.Credential, loop.Fingerprint(out.text))
	if receipt.Status != client.ReceiptStatusSucceeded || !toolcall.IsShell(c.event.Tool) {
		return
	}
	gist, complains := loop.Gist(out.text)
	gist = plaintext.Head(gist, maxFailureBytes)
	// A pipe or a list ends with the status of its last command, as in `make test | tail`.
	hidden := out.exit == "" || strings.ContainsAny(gjson.GetBytes(c.event.Input, "command").Str, "|;")
	switch {
	case out.exit != "" && out.exit != "0":
		receipt.Result = fmt.Appendf(nil, `{"exitCode":%s}`, out.exit)
		receipt.Failure = strings.TrimSuffix(fmt.Sprintf("exit code %s, %s", out.exit, gist), ", ")
	case hidden && complains:
		receipt.Failure = gist
	default:
		return
	}
	receipt.Secrets = secret.In(receipt.Failure, os.Environ(), []byte(c.event.Input))
}
