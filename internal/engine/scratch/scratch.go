// Package scratch opens the production engine on a store that is thrown away afterwards, for
// simulations and evaluations.
package scratch

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/configure"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/definition"
)

// Person is the name under which its owner acts.
const Person = "a person"

// policyName is that of the one policy of a factory from [Engine.AddFactory].
const policyName = "policy"

// Engine does no background work.
type Engine struct {
	*engine.Engine
	// Dir is removed with all that it holds when the engine is closed.
	Dir string
}

// Open fills in the configuration's SQLite file, key and log. Jobs run only when they are drained,
// and a definition may be of any size.
func Open(ctx context.Context, config engine.Config) (*Engine, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "andon-sandbox-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for a throwaway store: %w", err)
	}
	config.Store.SQLitePath, config.Store.ManualJobs = filepath.Join(dir, "andon.db"), true
	config.SigningKey, config.MaxDefinitionBytes, config.Logger = key, math.MaxInt32, slog.New(slog.DiscardHandler)
	opened, err := engine.Open(ctx, config)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &Engine{Engine: opened, Dir: dir}, nil
}

// Close throws the store away.
func (s *Engine) Close() error { return errors.Join(s.Engine.Close(), os.RemoveAll(s.Dir)) }

// AsOwner returns a context in which its owner acts.
func AsOwner(ctx context.Context) context.Context {
	return access.With(ctx, access.Caller{TokenID: "sandbox", Name: Person, Role: domain.RoleOwner})
}

// AddFactory applies a factory that has only a policy, which may be nil, and agents with no settings.
func (s *Engine) AddFactory(ctx context.Context, name string, policy json.RawMessage, agents ...string) error {
	plain := map[string]struct{}{}
	for _, agent := range agents {
		plain[agent] = struct{}{}
	}
	source, err := json.Marshal(struct {
		Format   int                        `json:"format"`
		Name     string                     `json:"name"`
		Agents   map[string]struct{}        `json:"agents"`
		Policies map[string]json.RawMessage `json:"policies"`
	}{definition.Format, name, plain, map[string]json.RawMessage{policyName: policy}})
	if err == nil {
		_, err = s.Factories.Apply(AsOwner(ctx), configure.Draft{Source: string(source)}, nil)
	}
	return err
}

// StartRun starts a run under a factory's policy.
func (s *Engine) StartRun(ctx context.Context, factory, task string) (runs.Lease, error) {
	return s.Gate.Start(AsOwner(ctx), gate.StartRequest{Factory: factory, Policy: policyName, Task: task}, "")
}
