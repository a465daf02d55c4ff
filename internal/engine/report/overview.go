package report

import (
	"context"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	"github.com/andon/andon/ent/inboxentry"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
)

const (
	overviewDays = 14
	dayLength    = 24 * time.Hour
	// maxFailures bounds the codes in an overview.
	maxFailures = 5
)

// Overview is what a factory has done lately.
type Overview struct {
	Days      []*Day
	Failures  []*FailureCount
	Questions []*QuestionCount
}

// Day adds up the work that ended on one day.
type Day struct {
	domain.Usage
	Since         time.Time `sql:"since"`
	ItemsFinished int       `sql:"finished"`
	RunsFailed    int       `sql:"failed"`
}

// FailureCount is how many runs failed with one code.
type FailureCount struct {
	Code string `sql:"failure_code"`
	Runs int    `sql:"runs"`
}

// QuestionCount is how many inbox entries of one kind there were.
type QuestionCount struct {
	Kind    domain.InboxKind `sql:"kind"`
	Entries int              `sql:"entries"`
	Waiting int              `sql:"waiting"`
}

// FactoryOverview reads only the rows of its days, each through an index on the factory and a time.
func FactoryOverview(ctx context.Context, client *ent.Client, factory string, now time.Time) (*Overview, error) {
	since := now.UTC().Truncate(dayLength).AddDate(0, 0, 1-overviewDays)
	overview := &Overview{}
	for i := range overviewDays {
		day, err := dayOfWork(ctx, client, factory, since.AddDate(0, 0, i))
		if err != nil {
			return nil, err
		}
		overview.Days = append(overview.Days, day)
	}
	var err error
	if overview.Failures, err = commonFailures(ctx, client, factory, since); err != nil {
		return nil, err
	}
	err = client.InboxEntry.Query().Where(inboxentry.Factory(factory), inboxentry.CreatedAtGTE(since)).Modify(func(query *sql.Selector) {
		query.Select(inboxentry.FieldKind, sql.As(sql.Count("*"), "entries"), countWhere("waiting", "settled_at IS NULL")).
			GroupBy(inboxentry.FieldKind).OrderBy(sql.Desc("entries"), inboxentry.FieldKind)
	}).Scan(ctx, &overview.Questions)
	return overview, err
}

func endedSince(client *ent.Client, factory string, since time.Time) *ent.RunQuery {
	return client.Run.Query().Where(entrun.Factory(factory), entrun.EndedAtGTE(since))
}

func dayOfWork(ctx context.Context, client *ent.Client, factory string, since time.Time) (*Day, error) {
	const failed = "status = '" + string(domain.RunFailed) + "'"
	var sums []*Day // With no groups there is always one.
	err := endedSince(client, factory, since).Where(entrun.EndedAtLT(since.Add(dayLength))).Modify(func(query *sql.Selector) {
		budget.SelectUsage(query.Select(countWhere("failed", failed)))
	}).Scan(ctx, &sums)
	if err != nil {
		return nil, err
	}
	day := sums[0]
	day.Since = since
	day.ItemsFinished, err = client.Card.Query().
		Where(entcard.Factory(factory), entcard.FinishedAtGTE(since), entcard.FinishedAtLT(since.Add(dayLength))).Count(ctx)
	return day, err
}

// commonFailures does not name the status, or a plan could take the index on that, and read every failure there has been.
func commonFailures(ctx context.Context, client *ent.Client, factory string, since time.Time) (failures []*FailureCount, _ error) {
	err := endedSince(client, factory, since).Where(entrun.FailureCodeNEQ("")).Modify(func(query *sql.Selector) {
		query.Select(entrun.FieldFailureCode, sql.As(sql.Count("*"), "runs")).
			GroupBy(entrun.FieldFailureCode).OrderBy(sql.Desc("runs"), entrun.FieldFailureCode).Limit(maxFailures)
	}).Scan(ctx, &failures)
	return failures, err
}
