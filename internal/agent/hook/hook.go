// Package hook puts the gate in front of a coding agent's tools. The agent starts one process
// before each tool call and one after it, so what they share is kept in files.
//
// Every host lets a tool run when its hook crashes, hangs or prints nonsense. So whatever goes
// wrong before a call, the answer is a denial, given in time.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/andon/andon/client"
)

const (
	// DefaultPatience has a denial given within ten seconds of a server's last answer.
	DefaultPatience = 8 * time.Second
	maxMargin       = 10 * time.Second
	maxTakeBack     = 2 * time.Second
)

// Config says which host calls the hook, and in which run.
type Config struct {
	Host Host
	// Timeout is how long the host gives the hook.
	Timeout time.Duration
	// Patience is how long the server may stay silent.
	Patience time.Duration
	// Attended is set if a person is there to answer the host's own prompts.
	Attended bool
	// Locate finds the run. Its failure is a denial like any other.
	Locate func() (Place, error)
	// Log is told when a call starts to wait for a person.
	Log *log.Logger
}

// margin is how long before the host's time-out the hook gives up.
func (c Config) margin() time.Duration { return min(c.Timeout/5, maxMargin) }

// takeBackTimeout fits in the margin, since a denial that comes late lets the tool run.
func (c Config) takeBackTimeout() time.Duration { return min(c.margin()/2, maxTakeBack) }

// Place is a worker's run, or where each conversation gets a run of its own.
type Place struct {
	ServerURL string
	// RunID, CredentialFile and Contained are set under a worker, and then nothing below is.
	RunID, CredentialFile string
	Contained             bool

	// Token is a worker's. TokenOrigin names the flag, variable or file that it came from.
	Token, TokenOrigin string
	Factory, Policy    string
	// StateDir is private, and holds a folder for each conversation.
	StateDir string
}

// call is one event being handled.
type call struct {
	Config
	Place
	event event
	api   *client.Client
	// dir is shared by the calls of a conversation.
	dir string
	// question is what the host must ask its user before it makes the call, if anything.
	question string
	// advice is what the agent is told after its call, if anything.
	advice string
}

// Handle answers the one event on in. It returns an error only if a denial could not be
// written, or for an event that has no call to stop.
func Handle(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithTimeoutCause(ctx, config.Timeout-config.margin(), errOutOfTime)
	defer cancel()
	c := &call{Config: config}
	err := c.handle(ctx, in)
	switch host, name := config.Host, c.event.Name; {
	case c.advice != "" && err == nil:
		return new(reply{Specific: permission{Event: name, Context: c.advice}}).write(out)
	case slices.Contains(host.events(), name) && !slices.Contains(host.gates(), name):
		return err
	case err != nil && c.isSkillLine():
		return new(host.deny(name, explain(err))).write(out)
	case err != nil:
		return new(host.refuse(err)).write(out)
	case c.question != "":
		return new(reply{Specific: permission{Event: name, Decision: "ask", Reason: c.question}}).write(out)
	case c.underWorker() && !c.isSkillLine():
		// Nobody is there to answer the host's own prompt.
		return cmp.Or(host.approve, host.allow).write(out)
	default:
		return host.allow.write(out)
	}
}

func (c *call) handle(ctx context.Context, in io.Reader) (err error) {
	if c.event, err = readEvent(ctx, c.Host, in); err != nil {
		return err
	}
	if err := c.locate(); err != nil {
		return err
	}
	ctx, stop := c.whileServerAnswers(ctx)
	defer stop()
	switch name := c.event.Name; {
	case slices.Contains(c.Host.gates(), name):
		// If this fails, a call that repeats a refused one is held for a person.
		_ = c.reportUnannounced(ctx)
		err = c.locked(ctx, c.permit)
	case name == sessionStart:
		err = c.locked(ctx, c.saveWorkspace)
	case name == sessionEnd:
		err = errors.Join(c.reportUnannounced(ctx), c.finish(ctx))
	case slices.Contains(c.Host.lulls, name):
		err = errors.Join(c.noteBatch(), c.reportUnannounced(ctx))
	default:
		err = c.report(ctx)
		c.advice = c.wallAdvice(ctx)
		return err
	}
	if cause := context.Cause(ctx); err != nil && errors.Is(err, ctx.Err()) && (!isWaiting(err) || errors.Is(cause, errSilent)) {
		return cause
	}
	return err
}

func (c *call) locate() (err error) {
	if c.Place, err = c.Locate(); err != nil {
		return err
	}
	if c.api, err = client.New(c.ServerURL, c.Token); err != nil {
		return err
	}
	switch {
	case c.underWorker():
		c.dir = sharedDir(c.CredentialFile)
		_, err = os.Stat(c.CredentialFile)
	case c.event.Session == "":
		err = errors.New("the hook's event is malformed: it has no session_id")
	default:
		c.dir = filepath.Join(c.StateDir, fileName(c.ServerURL, c.Factory, c.Policy, c.Host.Name, c.event.Session))
	}
	if err != nil {
		return err
	}
	return os.MkdirAll(c.dir, 0o700)
}

func (p Place) underWorker() bool { return p.CredentialFile != "" }

// BlameToken says where the token came from, if err is the server's refusal of it.
func (p Place) BlameToken(err error) error {
	if code := client.CodeOf(err); code == client.CodeUnauthenticated || code == client.CodeForbidden {
		return fmt.Errorf("the token in %s was refused: %w", p.TokenOrigin, err)
	}
	return err
}

func (c *call) isSkillLine() bool { return c.Host.skillLine != "" && c.event.Name == c.Host.skillLine }

var errOutOfTime = errors.New("there was no answer in time; an earlier call may be waiting for a person")

// isWaiting reports whether a call gave up on a pause that a person can still end.
func isWaiting(err error) bool {
	stopped, ok := errors.AsType[*client.StoppedError](err)
	return ok && stopped.Stop != nil && stopped.Cause != nil
}

// explain words a denial for the agent, which decides from it what to do next.
func explain(err error) string {
	if rejected, ok := errors.AsType[*client.RejectedError](err); ok {
		return "Andon denied this call. " + rejected.Reason
	}
	if told, ok := errors.AsType[*client.MessageError](err); ok {
		return fmt.Sprintf("A person has answered, and %v", told)
	}
	if isWaiting(err) {
		return fmt.Sprintf("Andon holds this call: %v The request stays open. Make the very same call again to go on waiting.", err)
	}
	return fmt.Sprintf("Andon did not let this call run: %v", err)
}
