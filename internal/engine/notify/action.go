package notify

import (
	"context"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

const (
	// shortestString is as far as a string is cut to make room for the others.
	shortestString = 24
	// maxFitted bounds the work on an action that has very many arguments.
	maxFitted = 8 << 10
)

var jsonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`) })

// actionOf returns the action that an entry holds or is in doubt about, masked and on one line, or "".
func (s *Service) actionOf(ctx context.Context, entry *ent.InboxEntry, width int) (string, error) {
	proposal, err := proposalOf(ctx, s.db.Read, entry)
	if proposal == nil {
		return "", ent.MaskNotFound(err)
	}
	// An earlier version stored it whole. It is masked before it is cut, since half a secret is not recognised.
	return actionLine(proposal.Action, string(s.db.Secrets.JSON(proposal.Arguments)), width), nil
}

func proposalOf(ctx context.Context, db *ent.Client, entry *ent.InboxEntry) (*domain.Proposal, error) {
	switch entry.Kind {
	case domain.InboxPausedRun:
		run, err := db.Run.Query().Where(entrun.ID(entry.RunID)).Select(entrun.FieldStop, entrun.FieldHeldProposal).Only(ctx)
		if err != nil || run.Stop == nil || run.Stop.CreatedAt.After(entry.CreatedAt) {
			return nil, err // What a later stop holds belongs to another entry.
		}
		return run.HeldProposal, nil
	case domain.InboxDispatch:
		permit, err := db.Permit.Get(ctx, entry.SubjectID)
		if err != nil {
			return nil, err
		}
		attempt, err := db.Attempt.Query().Where(entattempt.ID(permit.AttemptID)).Select(entattempt.FieldProposal).Only(ctx)
		if err != nil {
			return nil, err
		}
		return attempt.Proposal, nil
	default:
		return nil, nil
	}
}

// actionLine writes an action as the commands do, in at most width characters. It cuts the longest
// strings first, so that a long memo hides neither the amount nor the payee.
func actionLine(name, arguments string, width int) string {
	name = plaintext.Clip(name, width/3) + " "
	arguments = plaintext.Head(cutStrings(plaintext.JSON(arguments), width), maxFitted)
	for each := width; each >= shortestString && utf8.RuneCountInString(name+arguments) > width; each -= 4 {
		arguments = cutStrings(arguments, each)
	}
	return plaintext.Clip(name+arguments, width)
}

func cutStrings(json string, width int) string {
	return jsonString().ReplaceAllStringFunc(json, func(quoted string) string {
		if utf8.RuneCountInString(quoted) <= width {
			return quoted
		}
		return string([]rune(quoted)[:width-2]) + `…"`
	})
}
