package supervisor

import (
	"context"

	"entgo.io/ent/dialect/sql"

	entdecision "github.com/andon/andon/ent/decision"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
)

// SpendSum is what one supervisor's runs, for one class of failure, have used.
type SpendSum struct {
	Supervisor   string
	FailureClass domain.FailureClass
	Decisions    int
	Usage        domain.Usage
}

// Spend sums the usage of a factory's supervisors. It counts every run, also one whose reply was discarded.
func (s *Service) Spend(ctx context.Context, factory string) ([]*SpendSum, error) {
	var groups []struct {
		Supervisor        string              `sql:"supervisor"`
		FailureClass      domain.FailureClass `sql:"failure_class"`
		Decisions         int                 `sql:"decisions"`
		Steps             int                 `sql:"steps"`
		UnpricedSteps     int                 `sql:"unpriced_steps"`
		InputTokens       *int64              `sql:"input_tokens"`
		CachedInputTokens *int64              `sql:"cached_input_tokens"`
		OutputTokens      *int64              `sql:"output_tokens"`
		Cost              *domain.Money       `sql:"cost"`
	}
	err := s.Store.Read.Run.Query().Where(entrun.Factory(factory), entrun.KindEQ(domain.SupervisorRun)).Modify(func(runs *sql.Selector) {
		decisions := sql.Table(entdecision.Table).As("d")
		key := decisions.Columns(entdecision.FieldSupervisor, entdecision.FieldFailureClass)
		runs.Join(decisions).On(runs.C(entrun.FieldJobID), decisions.C(entdecision.FieldID)).
			Select(key...).AppendSelect(sql.As(sql.Count(sql.Distinct(runs.C(entrun.FieldJobID))), "decisions")).GroupBy(key...).OrderBy(key...)
		for _, column := range []string{
			entrun.FieldSteps, entrun.FieldUnpricedSteps, entrun.FieldInputTokens, entrun.FieldCachedInputTokens, entrun.FieldOutputTokens, entrun.FieldCost,
		} {
			runs.AppendSelect(sql.As(sql.Sum(runs.C(column)), column))
		}
	}).Scan(ctx, &groups)

	sums := make([]*SpendSum, len(groups))
	for i, g := range groups {
		sums[i] = &SpendSum{Supervisor: g.Supervisor, FailureClass: g.FailureClass, Decisions: g.Decisions, Usage: domain.Usage{
			Steps: g.Steps, UnpricedSteps: g.UnpricedSteps,
			InputTokens: g.InputTokens, CachedInputTokens: g.CachedInputTokens, OutputTokens: g.OutputTokens, Cost: g.Cost,
		}}
	}
	return sums, err
}
