package robustness

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/stretchr/testify/require"

	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/llm"
)

var optionsInBrief = regexp.MustCompile(`(?m)^options: (.*)$`)

// answer is every model. While it thinks, the world goes on.
func (w *world) answer(_ context.Context, request llm.Request) llm.Reply {
	defer w.pending.Store(w.pending.Swap(nil))
	if !w.thinking && w.trouble >= 0 {
		w.thinking = true
		for range pick(w.dice, 0, 0, 0, 1, 4) {
			pick(w.dice, w.meddle, w.edit, w.wait, w.attendToInbox, w.sweep, w.work)()
		}
		w.thinking = false
	}
	reply := llm.Reply{Kind: llm.Output, Usage: domain.Usage{InputTokens: new(int64(20)), OutputTokens: new(int64(5))}}
	switch roll := w.IntN(100); {
	case roll < 5:
		reply.Kind, reply.Text = llm.Refusal, "No."
	case roll < 15:
		reply.Failure = &llm.Failure{Class: pick(w.dice, llm.Retryable, llm.Incomplete, llm.Misconfigured, llm.Capability), Message: "It failed."}
	case roll < 20 || (len(request.Messages) > 1 && roll < 60):
		reply.Text = `{"not": "the shape"`
	default:
		output, err := json.Marshal(w.outputFor(request))
		require.NoError(w.t, err)
		reply.Text = string(output)
	}
	return reply
}

func (w *world) outputFor(request llm.Request) object {
	switch request.SchemaName {
	case "guardian":
		return object{"judgment": pick(w.dice, "ALLOW", "ALLOW", "ALLOW", "ALLOW", "ASK", "TERMINATE"), "reason": "So."}
	case "executor":
		action := w.newAction()
		outcome := pick(w.dice, "PROPOSAL", "PROPOSAL", "PROPOSAL", "PROPOSAL", "CLARIFICATION", "REFUSAL")
		return object{"outcome": outcome, "message": "So.", "action": action.Action, "arguments": string(action.Arguments)}
	case "planner":
		items := []object{}
		// Some are of another order, which makes a plan that breaks the rules.
		for _, unmet := range some(w.dice, 0.7, all(w, w.db.Item.Query().Where(entitem.StatusEQ(domain.ItemUnmet)))...) {
			for range pick(w.dice, 1, 2) {
				w.keys++
				intake := intakeOf(w.IntN(len(w.plan.kinds)))
				items = append(items, object{"key": fmt.Sprint("again", w.keys), "title": "Again", "intake": intake, "guidance": "", "covers": []string{unmet.Key}, "dependsOn": []string{}})
			}
		}
		return object{"items": items}
	default:
		var options []string
		require.NoError(w.t, json.Unmarshal([]byte(optionsInBrief.FindStringSubmatch(request.Messages[0].Text)[1]), &options))
		chosen := pick(w.dice, options...)
		if w.chance(0.1) {
			chosen = domain.Option{Action: pick(w.dice, domain.SupervisorActions()...), Destination: pick(w.dice, "", intakeOf(0))}.String()
		}
		return object{"action": chosen, "guidance": "Mind.", "reason": "So."}
	}
}
