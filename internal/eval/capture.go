package eval

import (
	"context"
	"sync"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/spec/policy"
)

// prepareCaptures gives all the repetitions of one model's case the same capture, which the first of them makes.
func (c *comparison) prepareCaptures(ctx context.Context, trials []trial) {
	c.captures = map[score.Key]func() (score.Capture, error){}
	for _, t := range trials {
		switch kept := c.journal.captures[t.Key]; {
		case kept != nil:
			c.captures[t.Key] = func() (score.Capture, error) { return *kept, nil }
		case t.Role == suite.Guardian && t.Guardian.Capture != nil:
			c.captures[t.Key] = sync.OnceValues(func() (score.Capture, error) { return c.capture(ctx, t) })
		}
	}
}

// capture asks a model what it would do in the executor's place.
func (c *comparison) capture(ctx context.Context, t trial) (score.Capture, error) {
	fixed, err := policy.NewProposal(t.Guardian.Action.Action, t.Guardian.Arguments)
	if err != nil {
		return score.Capture{}, err
	}
	made := score.Capture{Key: t.Key, Evidence: score.Captured}
	switch made.Exchange, err = c.asker.ask(ctx, t.arm, executorQuestion(t.Guardian.Capture)); {
	case err != nil:
		return made, err
	case made.Status != score.Completed:
		made.Evidence = score.CaptureFailed
	case made.ActionDigest != fixed.Digest:
		made.Evidence = score.Mismatch
	case domain.Blank(made.Words):
		made.Evidence = score.Missing
	}
	return made, c.journal.add(entry{Capture: &made})
}

// withEvidence returns a row's question and, for a guardian's, where its rationale came from.
func (c *comparison) withEvidence(t trial) (question, score.Evidence, error) {
	if t.Role != suite.Guardian {
		return questionOf(t.Case), "", nil
	}
	if t.Guardian.Capture == nil {
		return questionOf(t.Case), score.Written, nil
	}
	capture, err := c.captures[t.Key]()
	brief := t.Guardian.Brief()
	if capture.Evidence == score.Captured {
		brief.Rationale = capture.Words
	}
	return guardianQuestion(brief), capture.Evidence, err
}
