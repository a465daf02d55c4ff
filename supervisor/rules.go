package supervisor

import (
	"fmt"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/work"
)

// ByRules is how the model rules answers: with the first preferred action that is on offer, at its
// first destination. With none on offer it escalates.
func (b Brief) ByRules(prefer []domain.Action) Choice {
	for _, action := range prefer {
		for _, option := range b.Options {
			if option.Action != action {
				continue
			}
			choice := Choice{Option: option, Reason: fmt.Sprintf("%s is the first of its preferences that is on offer.", action)}
			if b.Card != nil && b.Card.Failure != nil && (action == domain.ActionRetry || option.Destination != "") {
				choice.Guidance = "The last run failed. " + domain.Failure{Code: b.Card.Failure.Code, Message: b.Card.Failure.Message}.String()
			}
			return choice
		}
	}
	return Choice{Option: domain.Option{Action: domain.ActionEscalate}, Reason: "None of its preferences is on offer."}
}

// planByRules proposes each unmet item again at its intake, with the reason as guidance.
func planByRules(items []*ent.Item) []work.ItemSpec {
	taken := make(map[string]bool, len(items))
	for _, item := range items {
		taken[item.Key] = true
	}
	var plan []work.ItemSpec
	for _, item := range items {
		if item.Status != domain.ItemUnmet {
			continue
		}
		key := item.Key
		for try := 2; taken[key]; try++ {
			key = againKey(item.Key, try)
		}
		taken[key] = true
		plan = append(plan, work.ItemSpec{Key: key, Title: item.Title, Intake: item.Intake, Guidance: item.UnmetReason, Covers: []string{item.Key}})
	}
	return plan
}

func againKey(key string, try int) string {
	suffix := fmt.Sprintf("-%d", try)
	return strings.ToValidUTF8(key[:min(len(key), work.MaxKeyLength-len(suffix))], "") + suffix
}
