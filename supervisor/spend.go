package supervisor

import (
	"context"

	"entgo.io/ent/dialect/sql"

	entdecision "github.com/andon/andon/ent/decision"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
)

// SpendSum is what one supervisor's runs, for one class of failure, have used.
type SpendSum struct {
	Supervisor   string
	FailureClass domain.FailureClass `sql:"failure_class"`
	Decisions    int
	domain.Usage
}

// Spend sums the usage of a factory's supervisors. It counts every run, also one whose reply was discarded.
func (s *Service) Spend(ctx context.Context, factory string) (sums []*SpendSum, err error) {
	err = s.Store.Read.Run.Query().Where(entrun.Factory(factory), entrun.KindEQ(domain.SupervisorRun)).Modify(func(query *sql.Selector) {
		decisions := sql.Table(entdecision.Table).As("d")
		key := decisions.Columns(entdecision.FieldSupervisor, entdecision.FieldFailureClass)
		query.Join(decisions).On(query.C(entrun.FieldJobID), decisions.C(entdecision.FieldID)).
			Select(key...).AppendSelect(sql.As(sql.Count(sql.Distinct(query.C(entrun.FieldJobID))), "decisions")).GroupBy(key...).OrderBy(key...)
		budget.SelectUsage(query)
	}).Scan(ctx, &sums)
	return sums, err
}
