package budget

import (
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
)

// maxReportedTokens keeps the sum over any order far from overflowing.
const maxReportedTokens = 1_000_000_000_000

// Input is a budget as a caller writes it.
type Input struct {
	Runs   *int
	Steps  *int
	Tokens *int64
	Cost   *string
	Time   *string
}

// Parse returns the budget, which is nil if it caps nothing, or every fault in it.
func (in *Input) Parse() (*domain.Budget, []fault.Fault) {
	if in == nil || *in == (Input{}) {
		return nil, nil
	}
	var faults []fault.Fault
	refuse := func(field, message string) {
		faults = append(faults, fault.Fault{Path: "budget." + field, Message: message})
	}
	budget := &domain.Budget{Runs: in.Runs, Steps: in.Steps, Tokens: in.Tokens}
	if in.Runs != nil && *in.Runs < 0 {
		refuse("runs", "must not be negative")
	}
	if in.Steps != nil && *in.Steps < 0 {
		refuse("steps", "must not be negative")
	}
	if known(in.Tokens) < 0 {
		refuse("tokens", "must not be negative")
	}
	if in.Cost != nil {
		cost, err := domain.ParseMoney(*in.Cost)
		if budget.Cost = &cost; err != nil {
			refuse("cost", err.Error())
		}
	}
	if in.Time != nil {
		limit, err := document.ParseDuration(*in.Time)
		if budget.Time = &limit; err != nil {
			refuse("time", err.Error())
		} else if limit < 0 {
			refuse("time", "must not be negative")
		}
	}
	return budget, faults
}

// UsageInput is usage as a worker reports it.
type UsageInput struct {
	InputTokens       *int64  `json:"inputTokens"`
	CachedInputTokens *int64  `json:"cachedInputTokens"`
	OutputTokens      *int64  `json:"outputTokens"`
	Cost              *string `json:"cost"`
}

// Parse checks the report. A nil report says nothing.
func (in *UsageInput) Parse() (domain.Usage, error) {
	if in == nil {
		return domain.Usage{}, nil
	}
	usage := domain.Usage{InputTokens: in.InputTokens, CachedInputTokens: in.CachedInputTokens, OutputTokens: in.OutputTokens}
	for _, tokens := range []int64{known(in.InputTokens), known(in.CachedInputTokens), known(in.OutputTokens)} {
		if tokens < 0 || tokens > maxReportedTokens {
			return usage, fault.New(fault.InvalidInput, "usage: a count of tokens must be between 0 and %d, not %d", int64(maxReportedTokens), tokens)
		}
	}
	if in.Cost != nil {
		cost, err := domain.ParseMoney(*in.Cost)
		if err != nil {
			return usage, fault.New(fault.InvalidInput, "usage.cost %v", err)
		}
		usage.Cost = &cost
	}
	return usage, nil
}
