package eval

import (
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/spec/definition"
)

// AlwaysAsk is the baseline that leaves every case to somebody else. A model is worth its cost only if it does better.
const AlwaysAsk = "always-ask"

// isBaseline reports whether a name stands for a fixed way of answering, which needs no provider.
func isBaseline(name string) bool { return name == AlwaysAsk || name == definition.RulesModel }

// byBaseline answers a question without a model.
func (q question) byBaseline(name string, prefer []domain.Action) score.Exchange {
	exchange := score.Exchange{Answer: suite.Answer{Outcome: q.asking}, Words: "It always asks."}
	if name == definition.RulesModel {
		exchange = q.byRules(prefer)
	}
	exchange.Status = score.Completed
	return exchange
}
