package gate

import (
	"fmt"
	"strings"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/recovery"
)

// A client hands these sentences to its model as the result of a call that got no permit. They are
// written here so that every client says the same.
const (
	notRun    = "Andon did not let this call run. "
	adviceEnd = " No further call can be made. Stop, and tell your user."
)

// Tell is what a model is told of a rejection, and "" for any other verdict.
func (a Answer) Tell() string {
	if a.Verdict != domain.VerdictRejected {
		return ""
	}
	return notRun + a.Reason
}

// TellRefusal is what a model is told of an attempt that was refused, or "" if the refusal is for its program.
func TellRefusal(err error) string {
	if !fault.Is(err, fault.UnresolvedDispatch) {
		return ""
	}
	return notRun + asSentence(fault.As(err).Message)
}

func tellMessages(messages []domain.RunMessage) string {
	if len(messages) == 0 {
		return ""
	}
	said := make([]string, len(messages))
	for i, message := range messages {
		said[i] = quote(message)
	}
	return notRun + strings.Join(said, "\n")
}

func quote(message domain.RunMessage) string {
	if message.Kind == domain.RecoverDecline {
		return fmt.Sprintf("%s declined: %s", message.Author, message.Text)
	}
	return fmt.Sprintf("%s says: %s", message.Author, message.Text)
}

func tellStop(stop *recovery.Context) string {
	return fmt.Sprintf("%sThe run has stopped (%s): %s%s", notRun, stop.ReasonCode, asSentence(stop.Message), adviceEnd)
}

func tellEnd(why string) string { return notRun + why + adviceEnd }

func asSentence(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	if first := text[0]; 'a' <= first && first <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if strings.ContainsAny(text[len(text)-1:], ".!?") {
		return text
	}
	return text + "."
}
