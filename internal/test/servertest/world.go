package servertest

import (
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine"
)

// World is a server with one factory, a clock that stands still, and jobs that run only when
// the world runs them. A test drives it through the public API, and never has to wait.
type World struct {
	// Client has an owner's token.
	*client.Client
	Server     *Server
	Deployment *Deployment
	Factory    string
	// HoldJobs keeps the helpers from running jobs, so that decisions stay pending until RunJobs is called.
	HoldJobs bool

	t       *testing.T
	elapsed atomic.Int64
}

// epoch is where every world's clock starts.
var epoch = time.Date(2030, time.January, 7, 9, 0, 0, 0, time.UTC)

// NewWorld starts a world and applies the definition. Each adjustment may change the deployment first.
func NewWorld(t *testing.T, backend Backend, definition string, adjustments ...func(*Deployment)) *World {
	t.Helper()
	w := &World{t: t, Deployment: Deploy(t, backend)}
	for _, adjust := range adjustments {
		adjust(w.Deployment)
	}
	WithEngine(func(config *engine.Config) { config.Store.Now, config.Store.ManualJobs = w.Now, true })(w.Deployment)
	w.Server, w.Client = w.Replica()
	w.Factory = w.Apply(definition).Name
	return w
}

// EachWorld runs test in a fresh world on every backend.
func EachWorld(t *testing.T, definition string, test func(t *testing.T, w *World), adjustments ...func(*Deployment)) {
	t.Helper()
	Each(t, func(t *testing.T, backend Backend) { test(t, NewWorld(t, backend, definition, adjustments...)) })
}

// WithEngine is an adjustment of the engine's configuration.
func WithEngine(adjust func(*engine.Config)) func(*Deployment) {
	return func(d *Deployment) {
		earlier := d.Config.AdjustEngine
		d.Config.AdjustEngine = func(config *engine.Config) {
			if earlier != nil {
				earlier(config)
			}
			adjust(config)
		}
	}
}

// Replica starts another server on the same storage and clock, and returns an owner's client of it.
// The jobs that it enqueues are its own, and RunJobs does not run them.
func (w *World) Replica() (*Server, *client.Client) {
	w.t.Helper()
	replica := w.Deployment.Start(w.t)
	return replica, Must(client.New(replica.URL, replica.OwnerToken))(w.t)
}

// StartAt replaces the world's server, which has stopped, with one at the same URL.
func (w *World) StartAt(url string) {
	w.t.Helper()
	w.Server = w.Deployment.StartAt(w.t, url)
}

// Must returns a function that fails a test on err, and otherwise returns value:
//
//	card := Must(w.Card(ctx, id))(t)
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// Code returns the code with which a call was refused, or "" if it succeeded.
func Code[T any](_ T, err error) string {
	if err != nil && client.CodeOf(err) == "" {
		return err.Error()
	}
	return string(client.CodeOf(err))
}

// Now is the world's time.
func (w *World) Now() time.Time { return epoch.Add(time.Duration(w.elapsed.Load())) }

// Advance moves the clock, acts on the deadlines that have passed, and runs the jobs.
func (w *World) Advance(by time.Duration) {
	w.t.Helper()
	w.elapsed.Add(int64(by))
	require.NoError(w.t, w.Server.Engine().Sweep(w.t.Context()))
	w.runJobsUnlessHeld()
}

// RunJobs runs every job, and the jobs that those add.
func (w *World) RunJobs() {
	w.t.Helper()
	require.NoError(w.t, w.Server.Engine().Store.DrainJobs(w.t.Context()))
}

func (w *World) runJobsUnlessHeld() {
	w.t.Helper()
	if !w.HoldJobs {
		w.RunJobs()
	}
}

// Apply applies a definition.
func (w *World) Apply(definition string) client.Factory {
	w.t.Helper()
	return Must(w.ApplyFactory(w.t.Context(), client.FactoryApplyInput{Definition: definition}))(w.t)
}

// Token returns a client with a new token.
func (w *World) Token(role client.TokenRole, factories ...string) *client.Client {
	w.t.Helper()
	made := Must(w.CreateToken(w.t.Context(), client.TokenCreateInput{Name: strings.ToLower(string(role)), Role: role, Factories: factories}))(w.t)
	return w.WithToken(made.Secret)
}

// Place orders items, each written "KEY INTAKE [DEPENDENCY…]" and titled by its key. It returns the order's ID.
func (w *World) Place(items ...string) string {
	w.t.Helper()
	input := client.WorkOrderCreateInput{Factory: w.Factory, Goal: "Ship it"}
	for _, item := range items {
		words := strings.Fields(item)
		input.Items = append(input.Items, client.WorkOrderItemInput{Key: words[0], Title: words[0], Intake: words[1], DependsOn: words[2:]})
	}
	id := Must(w.CreateWorkOrder(w.t.Context(), input))(w.t).ID
	w.runJobsUnlessHeld()
	return id
}

// Scan scans the factory, and runs the jobs.
func (w *World) Scan() {
	w.t.Helper()
	Must(w.ScanFactory(w.t.Context(), w.Factory))(w.t)
	w.runJobsUnlessHeld()
}

// Decide resolves the one open decision as a person, with a choice written "ACTION [DESTINATION]".
func (w *World) Decide(choice string) client.Decision {
	w.t.Helper()
	action, destination, _ := strings.Cut(choice, " ")
	input := client.DecisionResolveInput{DecisionID: w.OpenDecision().ID, Action: client.DecisionAction(action), Destination: destination}
	decided := Must(w.ResolveDecision(w.t.Context(), input))(w.t)
	w.runJobsUnlessHeld()
	return decided
}

// Held is a run that a test has claimed.
type Held struct {
	client.Run
	// As has the run's credential.
	As         *client.Client
	Credential string

	w *World
}

// Poll claims a run from the queue, or returns nil if there is none.
func (w *World) Poll(queue string) *Held {
	w.t.Helper()
	lease := Must(w.ClaimRun(w.t.Context(), client.RunClaimInput{Factory: w.Factory, Queue: queue}))(w.t)
	if lease.Run == nil {
		return nil
	}
	return &Held{Run: *lease.Run, As: w.WithToken(lease.Credential), Credential: lease.Credential, w: w}
}

// Claim claims a run that must be in the queue.
func (w *World) Claim(queue string) *Held {
	w.t.Helper()
	held := w.Poll(queue)
	require.NotNil(w.t, held, "nothing is queued for %s; the cards are %q and the ladder is %q", queue, w.Board(), w.Ladder())
	return held
}

// Complete reports success, with artifacts as JSON or "", and runs the jobs.
func (h *Held) Complete(artifacts string) client.Run {
	h.w.t.Helper()
	return h.CompleteTo("", artifacts)
}

// CompleteTo is Complete along a route.
func (h *Held) CompleteTo(route, artifacts string) client.Run {
	h.w.t.Helper()
	input := client.RunCompleteInput{RunID: h.ID, Route: route}
	if artifacts != "" {
		input.Artifacts = json.RawMessage(artifacts)
	}
	run := Must(h.As.CompleteRun(h.w.t.Context(), input))(h.w.t)
	h.w.runJobsUnlessHeld()
	return run
}

// Fail reports a failure, and runs the jobs.
func (h *Held) Fail(code string) client.Run {
	h.w.t.Helper()
	return h.fail(code, "It ended in "+code+".")
}

// FailAlone fails the run in words that no other failure has, so that many such hold no queue.
func (h *Held) FailAlone(code string) client.Run {
	h.w.t.Helper()
	_, id, _ := strings.Cut(h.ID, "_")
	// Numbers are not compared.
	return h.fail(code, "It met "+strings.NewReplacer(strings.Split("0g1h2i3j4k5l6m7n8o9p", "")...).Replace(id)+".")
}

func (h *Held) fail(code, message string) client.Run {
	h.w.t.Helper()
	run := Must(h.As.FailRun(h.w.t.Context(), client.RunFailInput{RunID: h.ID, Code: code, Message: message}))(h.w.t)
	h.w.runJobsUnlessHeld()
	return run
}

// EachCase is [EachWorld] for each of some named cases, in parallel.
func EachCase[C any](t *testing.T, definition string, cases map[string]C, test func(t *testing.T, w *World, c C)) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			EachWorld(t, definition, func(t *testing.T, w *World) { test(t, w, c) })
		})
	}
}
