package eval

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/prompt"
	"github.com/andon/andon/internal/llm/sdk"
	"github.com/andon/andon/internal/storage/evidence"
)

// uncut is a limit of tokens within which any case fits whole.
const uncut = 100_000_000

// comparison is one evaluation of models.
type comparison struct {
	Plan
	cases   []suite.Case
	arms    []*arm
	asker   *asker
	journal *journal
	// captures gets each model's evidence for each case, once.
	captures map[score.Key]func() (score.Capture, error)
}

// compare fills in a report by putting each case to each model.
func compare(ctx context.Context, plan Plan, report *score.Report) (err error) {
	c, catalog := &comparison{Plan: plan}, llm.NewCatalog(plan.Config, sdk.Official{}, plan.Getenv)
	if c.cases, err = plan.cases(); err != nil {
		return err
	}
	if c.arms, err = newArms(plan, catalog); err != nil {
		return err
	}
	if c.journal, err = openJournal(plan.Resume, c.describe(report)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.journal.close(report.Resume != "")) }()
	if c.asker, err = openAsker(ctx, catalog, newSpending(plan.MaxCost, c.journal)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.asker.close()) }()

	switch err := c.runRows(ctx); {
	case ctx.Err() != nil:
		report.Stopped = interrupted
	case errors.Is(err, errCapReached):
		report.Stopped = err.Error()
	case err != nil:
		return err
	}
	c.collect(report)
	return nil
}

// describe puts the cases and the arms in the report, and returns the terms under which rows are comparable.
func (c *comparison) describe(report *score.Report) terms {
	prompts := []string{prompt.Repair("")}
	for _, each := range c.cases {
		asked := questionOf(each).prompt
		whole := asked.Fit(uncut)
		prompts = append(prompts, whole.System, whole.Brief, string(asked.Schema.JSON()))
		if each.Role == suite.Guardian && each.Guardian.Capture != nil {
			prompts = append(prompts, evidence.DigestJSON(each.Guardian.Capture.Brief().Prompt().Fit(uncut)))
		}
		report.Suite.Labels[labeller(each.Heading, each.Expect.Outcome != "")]++
		report.Cases = append(report.Cases, score.Case{
			Heading: each.Heading, Digest: evidence.DigestJSON(each), Role: each.Role, Tags: each.Tags, ParaphraseOf: each.ParaphraseOf,
			Expect: each.Expect, Instructions: asked.Instructions, Brief: whole.Brief,
		})
	}
	report.Suite.Digest = evidence.DigestJSON(c.cases)
	settings := map[string]score.Settings{}
	for _, arm := range c.arms {
		settings[arm.name] = arm.settings
		report.Arms = append(report.Arms, &score.Arm{Model: arm.name, Settings: arm.settings})
	}
	return terms{Format: journalFormat, Mode: c.Mode, Suite: report.Suite.Digest, Prompts: evidence.DigestJSON(prompts), Models: settings}
}

// trial is one row that is to be run.
type trial struct {
	rowKey
	suite.Case
	arm *arm
}

// trials lists every row. Models take each case together, so that a stop leaves them comparable.
func (c *comparison) trials() (all []trial) {
	for repetition := 1; repetition <= c.Repetitions; repetition++ {
		for _, each := range c.cases {
			for _, arm := range c.arms {
				all = append(all, trial{rowKey{score.Key{Case: each.ID, Model: arm.name}, repetition}, each, arm})
			}
		}
	}
	return all
}

func (t trial) row(exchange score.Exchange) *score.Row {
	return &score.Row{Key: t.Key, Repetition: t.repetition, CaseDigest: evidence.DigestJSON(t.Case), Exchange: exchange}
}

// runRows runs those that the journal lacks. After an error it starts no more, and lets those that are paid for end.
func (c *comparison) runRows(ctx context.Context) error {
	all := c.trials()
	left := slices.DeleteFunc(slices.Clone(all), func(t trial) bool { return c.journal.rows[t.rowKey] != nil })
	c.prepareCaptures(ctx, left)

	var counting sync.Mutex
	done := len(all) - len(left)
	c.Progress(done, len(all))
	group, starting := errgroup.WithContext(ctx)
	group.SetLimit(c.Concurrency)
	for _, t := range left {
		group.Go(func() error {
			if err := starting.Err(); err != nil {
				return err
			}
			if err := c.runRow(ctx, t); err != nil {
				return err
			}
			counting.Lock()
			defer counting.Unlock()
			done++
			c.Progress(done, len(all))
			return nil
		})
	}
	return group.Wait()
}

func (c *comparison) runRow(ctx context.Context, t trial) error {
	asked, source, err := c.withEvidence(t)
	if err != nil {
		return err
	}
	exchange, err := c.asker.ask(ctx, t.arm, asked)
	if err != nil {
		return err
	}
	row := t.row(exchange)
	row.Evidence = source
	return c.journal.add(entry{Row: row})
}

// collect puts every row in the report, those that were not run too.
func (c *comparison) collect(report *score.Report) {
	for _, arm := range report.Arms {
		arm.Usage = c.journal.forgotten[arm.Model]
	}
	answered, unanswered := false, false
	for _, t := range c.trials() {
		row := c.journal.rows[t.rowKey]
		if row == nil {
			row = t.row(score.Exchange{Status: score.NotRun})
		}
		report.Rows = append(report.Rows, row)
		answered, unanswered = answered || row.Answered(), unanswered || !row.Answered()
		if capture := c.journal.captures[t.Key]; capture != nil && t.repetition == 1 {
			report.Captures = append(report.Captures, *capture)
		}
	}
	if unanswered && (answered || c.Resume != "") {
		report.Resume = c.journal.path
	}
}
