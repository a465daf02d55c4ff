package hook

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
)

const probesPerPatience = 4

var errSilent = errors.New("does not answer; ask a person to check that the server is running")

// whileServerAnswers returns a context that ends once the server has been silent for too long.
// A slow answer alone proves nothing, as a guardian or a person may be thinking, so a call that
// takes a while also asks after the server's health.
func (c *call) whileServerAnswers(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	silence := time.AfterFunc(c.Patience, func() { cancel(fmt.Errorf("%s %w", c.ServerURL, errSilent)) })
	go func() {
		defer silence.Stop()
		for domain.Sleep(ctx, c.Patience/probesPerPatience) == nil {
			if err := c.api.CheckHealth(ctx); !client.Temporary(err) {
				silence.Reset(c.Patience)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
