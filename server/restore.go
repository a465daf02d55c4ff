package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/restore"
	"github.com/andon/andon/internal/storage/store"
)

// checkRestoreHold refuses, while a restored database is held, every token that may have been revoked in the
// lost stretch. That leaves those which were put on this machine.
func (s *Server) checkRestoreHold(caller access.Caller) error {
	if caller.TokenID == access.LocalID || caller.TokenID == s.givenTokenID {
		return nil
	}
	return s.engine.Restore.Check()
}

// Resumption is an owner's answer to a [restore.Review].
type Resumption struct {
	// Code is the review's. It shows that the owner has seen it.
	Code string
	// Revoke lists tokens to end first, each with those that it made.
	Revoke []string
	// Pause pauses every factory first.
	Pause bool
}

// ReviewRestore says what a restored database may be missing, and which tokens it would let in.
func (c Config) ReviewRestore(ctx context.Context) (review restore.Review, err error) {
	err = c.onThisMachine(ctx, func(ctx context.Context, e *engine.Engine) error {
		review, err = e.Restore.Review(ctx)
		return err
	})
	return review, err
}

// DeclareRestore holds a database that was restored in a way which leaves no sign.
func (c Config) DeclareRestore(ctx context.Context) error {
	return c.onThisMachine(ctx, func(ctx context.Context, e *engine.Engine) error { return e.Restore.Declare(ctx) })
}

// Resume puts a restored database back in service. Servers that are running notice within a second.
func (c Config) Resume(ctx context.Context, answer Resumption) error {
	return c.onThisMachine(ctx, func(ctx context.Context, e *engine.Engine) error {
		review, err := e.Restore.Review(ctx)
		if err != nil {
			return err
		}
		if err := answer.check(review); err != nil {
			return err
		}
		for _, id := range answer.Revoke {
			// One may have gone with its maker.
			if _, err := e.Tokens.Revoke(ctx, id, false); err != nil && !fault.Is(err, fault.Conflict) {
				return err
			}
		}
		for _, factory := range review.Factories {
			if answer.Pause {
				// One that is paused only with all the others needs a pause of its own too.
				if err := e.Factories.SetPaused(ctx, factory.Name, true); err != nil && !fault.Is(err, fault.Conflict) {
					return err
				}
			}
		}
		return e.Restore.Resume(ctx, review)
	})
}

func (r Resumption) check(review restore.Review) error {
	if r.Code != review.Code {
		return errors.New("nothing was resumed, because that is not the code of the database as it now stands; run `andon resume` to review it")
	}
	for _, id := range r.Revoke {
		if !slices.ContainsFunc(review.Tokens, func(token restore.Token) bool { return token.ID == id }) {
			return fmt.Errorf("nothing was resumed, because no live token has the ID %.80q", id)
		}
	}
	return nil
}

// onThisMachine acts on the database as the local owner, with no server. It takes the server's signing key.
func (c Config) onThisMachine(ctx context.Context, act func(context.Context, *engine.Engine) error) error {
	needed := []string{filepath.Join(c.DataDir, signingKeyFile)}
	if c.DatabaseURL == "" {
		needed = append(needed, c.store().SQLitePath)
	}
	for _, path := range needed {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("%s is not a server's data folder: %w; run this on the server's machine, with its --data and --database-url", c.DataDir, err)
		}
	}
	config, err := c.engine(c.Settings.withDefaults(), slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	config.Visitor = true
	e, err := engine.Open(ctx, config)
	if err != nil {
		return err
	}
	ctx = access.With(ctx, access.LocalOwner())
	return errors.Join(act(ctx, e), e.Close())
}

// diagnoseRestore finds nothing in a database that is in service, or that the check of the store cannot read either.
func diagnoseRestore(ctx context.Context, config Config) (findings []Finding) {
	const subject = "restore"
	_ = store.Inspect(ctx, config.store(), func(db *ent.Client) error {
		if err := restore.RefuseMoved(ctx, db); errors.Is(err, restore.ErrMoved) {
			findings = append(findings, Finding{Subject: subject, Detail: err.Error()})
		}
		waits, err := restore.Waits(ctx, db)
		if waits {
			findings = append(findings, Finding{Subject: subject, OK: true, Warning: true,
				Detail: "this is a backup or a restored database; it gives no permit and starts no work until you run `andon resume`"})
		}
		return err
	})
	return findings
}
