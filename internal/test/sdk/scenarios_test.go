package sdk_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// scenario is described in sdk/scenarios/README.md.
type scenario struct {
	Name  string
	Bank  map[string]string
	Steps []step
}

// step has exactly one of its fields.
type step struct {
	// What the client is told to do.
	Open   *opening
	Pay    *payment
	Ask    string
	Cancel string
	Do     string

	// What happens around it.
	Person  *decision
	Fault   *fault
	Order   *order
	Advance time.Duration
	Happens string

	// What is waited for, and must then be so.
	Until    string
	Answer   *expectation
	Paid     *[]string
	Record   *[]string
	Requests []string
	Runs     []string
}

type opening struct {
	As       string
	Policy   string
	Key      string
	Wait     *bool
	Patience time.Duration
}

type payment struct {
	ID, Action, Invoice string
	Amount              int
}

type decision struct{ Does, Says string }

type order struct {
	Title string
	Job   job
}

type expectation struct{ ID, Outcome, Code, Has string }

func readScenarios(t *testing.T) (all []scenario) {
	t.Helper()
	for _, path := range Must(filepath.Glob(filepath.Join(root, "sdk/scenarios/*.scenarios.yaml")))(t) {
		var some []scenario
		decoder := yaml.NewDecoder(bytes.NewReader(Must(os.ReadFile(path))(t)))
		decoder.KnownFields(true)
		require.NoError(t, decoder.Decode(&some), path)
		all = append(all, some...)
	}
	require.NotEmpty(t, all)
	return all
}

// Each client has one server on each store, and plays the scenarios in turn, each in a factory of its own.
func TestScenarios(t *testing.T) {
	t.Parallel()
	scenarios, definition := readScenarios(t), string(Must(os.ReadFile(filepath.Join(root, "sdk/scenarios/factory.yaml")))(t))
	for _, language := range languages {
		t.Run(language.name, func(t *testing.T) {
			EachWorld(t, definition, func(t *testing.T, w *World) {
				program := language.command(t)
				var shared *driver
				running := func() *driver {
					if shared == nil || !shared.alive() {
						shared = startDriver(t, program)
					}
					return shared
				}
				for i, scenario := range scenarios {
					if language.cannotCancel && slices.ContainsFunc(scenario.Steps, step.needsCancelling) {
						continue
					}
					w.Factory = w.Apply(strings.Replace(definition, "name: shop", fmt.Sprint("name: shop", i), 1)).Name
					if !t.Run(scenario.Name, func(t *testing.T) { scenario.play(t, w, running) }) {
						running().kill()
					}
				}
			})
		})
	}
}

func (s step) needsCancelling() bool { return s.Cancel != "" || s.Until == "the bank is left" }

func (s scenario) play(t *testing.T, w *World, running func() *driver) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	seen := new(monitor)
	p := &player{
		t: t, ctx: ctx, w: w, running: running, monitor: seen, proxy: startProxy(t, seen, w.Server.URL), bank: startBank(t, seen),
		worker: MakeToken(t, w.Client, "clerk", client.TokenRoleWorker, w.Factory), pending: map[string]bool{},
	}
	p.bank.moods = s.Bank
	at := 0
	defer func() {
		if t.Failed() {
			p.update(func() {
				t.Logf("at step %d, after the requests %v; the driver's errors:\n%s", at, p.proxy.answered, running().stderr.String())
			})
		}
	}()
	if s.Steps[0].Open == nil {
		p.open(opening{})
	}
	for _, step := range s.Steps {
		at++
		p.take(step)
	}
	require.Empty(t, p.pending, "the scenario must wait for every answer")
	p.update(func() {
		for _, f := range p.proxy.faults {
			if f.Times == 0 {
				t.Errorf("no request met the fault %+v", *f)
			}
		}
	})
}
