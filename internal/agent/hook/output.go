package hook

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/excerpt"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/spec/loop"
	"github.com/andon/andon/internal/spec/toolcall"
)

// trailerBytes has room for what Gemini CLI adds to a command's output.
const trailerBytes = 1 << 10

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
	from := max(0, len(text)-trailerBytes)
	picked := ending.FindStringSubmatch(text[from:]) // It matches the end of any text.
	text = strings.TrimPrefix(strings.TrimSuffix(text, picked[0]), "Output: ")
	return output{strings.TrimPrefix(text, "(empty)"), cmp.Or(picked[1], "0")}
}

// describe adds to a receipt what the gate needs to notice a loop. Of the output, only one line of a failure leaves the machine.
func (c *call) describe(receipt *client.ReceiptInput, open openCall) {
	out := c.Host.output(c.event, open.Mark)
	// Without the credential, nobody can test a guess at the output.
	receipt.Fingerprint = fileName(open.Credential, loop.Fingerprint(out.text))
	if receipt.Status != client.ReceiptStatusSucceeded || !toolcall.IsShell(c.event.Tool) {
		return
	}
	exited := out.exit != "" && out.exit != "0"
	// A pipe or a list ends with the status of its last command, as in `make test | tail`.
	if !exited && out.exit != "" && !strings.ContainsAny(gjson.GetBytes(c.event.Input, "command").Str, "|;") {
		return
	}
	switch picked := excerpt.Of(plaintext.Block(out.text)); {
	case exited:
		receipt.Result = fmt.Appendf(nil, `{"exitCode":%s}`, out.exit)
		receipt.Failure = strings.TrimSuffix(fmt.Sprintf("exit code %s, %s", out.exit, c.maskedGist(picked)), ", ")
	case picked.Found:
		receipt.Failure = c.maskedGist(picked)
	}
}

// maskedGist masks before it cuts, since a part of a secret may not be recognised.
func (c *call) maskedGist(picked excerpt.Excerpt) string {
	secrets := secret.NewLocal().Remembering()
	secrets.AddEnviron(os.Environ())
	secrets.JSON([]byte(c.event.Input))
	return excerpt.Of(secrets.Text(picked.Text)).Gist
}
