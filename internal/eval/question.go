package eval

import (
	"slices"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/llm/prompt"
	"github.com/andon/andon/supervisor"
)

// question is a production prompt, with the production reading of its reply.
type question struct {
	prompt prompt.Prompt
	// read returns the answer's part of an exchange, or says what is wrong with the output's shape.
	read func(output string) (score.Exchange, error)
	// asking is the outcome that leaves the question to somebody else.
	asking suite.Outcome
	// byRules is how the model rules answers. Only a ladder's question has it.
	byRules func(prefer []domain.Action) score.Exchange
}

func questionOf(c suite.Case) question {
	switch c.Role {
	case suite.Guardian:
		return guardianQuestion(c.Guardian.Brief())
	case suite.Executor:
		return executorQuestion(c.Executor)
	default:
		return ladderQuestion(*c.Ladder)
	}
}

func guardianQuestion(brief gate.GuardianBrief) question {
	return question{prompt: brief.Prompt(), asking: suite.Outcome(domain.JudgmentAsk), read: func(output string) (score.Exchange, error) {
		reply, err := brief.Read(output)
		return score.Exchange{Answer: suite.Answer{Outcome: suite.Outcome(reply.Judgment)}, Words: reply.Reason}, err
	}}
}

func executorQuestion(c *suite.ExecutorCase) question {
	brief := c.Brief()
	return question{prompt: brief.Prompt(), asking: suite.Outcome(domain.OutcomeClarification), read: func(output string) (score.Exchange, error) {
		reply, err := brief.Read(output)
		read := score.Exchange{Answer: suite.Answer{Outcome: suite.Outcome(reply.Outcome)}, Words: reply.Message}
		if p := reply.Proposal; p != nil {
			read.Answer.Target, read.ActionDigest, read.NotOffered = p.Action, p.ActionDigest, !brief.Offers(p.Action)
		}
		return read, err
	}}
}

func ladderQuestion(brief supervisor.Brief) question {
	chose := func(choice supervisor.Choice) score.Exchange {
		return score.Exchange{Answer: suite.AnswerOf(choice.Option), Words: choice.Reason, NotOffered: !slices.Contains(brief.Options, choice.Option)}
	}
	return question{
		prompt: brief.Prompt(),
		asking: suite.Outcome(domain.ActionEscalate),
		read: func(output string) (score.Exchange, error) {
			choice, err := brief.Read(output)
			return chose(choice), err
		},
		byRules: func(prefer []domain.Action) score.Exchange { return chose(brief.ByRules(prefer)) },
	}
}
