// Package sandbox opens the production engine on a store that is thrown away afterwards.
package sandbox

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
	"time"

	"github.com/andon/andon/internal/access"
	"github.com/andon/andon/internal/definition"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/factory"
	"github.com/andon/andon/internal/gate"
	"github.com/andon/andon/internal/model"
	"github.com/andon/andon/internal/store"
	"github.com/andon/andon/recovery"
)

// policyName is that of each factory's one policy.
const policyName = "policy"

// Sandbox is an engine that does no background work.
type Sandbox struct {
	*engine.Engine
	// Dir is removed with all that it holds when the sandbox is closed.
	Dir string
}

// Open returns a sandbox in which agents have the scripted model. A nil clock is the system's.
func Open(ctx context.Context, models *model.Catalog, clock func() time.Time) (*Sandbox, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "andon-evaluation-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for the evaluation's store: %w", err)
	}
	opened, err := engine.Open(ctx, engine.Config{
		Store: store.Config{SQLitePath: filepath.Join(dir, "andon.db"), Now: clock, ManualJobs: true}, SigningKey: key,
		Models: models, DefaultModel: model.ScriptedModel, ReadableEvidence: true, MaxDefinitionBytes: math.MaxInt32, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &Sandbox{Engine: opened, Dir: dir}, nil
}

// Close throws the store away.
func (s *Sandbox) Close() error { return errors.Join(s.Engine.Close(), os.RemoveAll(s.Dir)) }

// AsOwner returns a context in which the sandbox's owner acts.
func AsOwner(ctx context.Context) context.Context {
	return access.With(ctx, access.Caller{TokenID: "evaluation", Name: "a person", Role: domain.RoleOwner})
}

// AddFactory applies a factory that has only a policy, which may be nil, and agents with no settings.
func (s *Sandbox) AddFactory(ctx context.Context, name string, policy json.RawMessage, agents ...string) error {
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
		_, err = s.Factories.Apply(AsOwner(ctx), factory.Draft{Source: string(source)}, nil)
	}
	return err
}

// StartRun starts a run under a factory's policy.
func (s *Sandbox) StartRun(ctx context.Context, factory, task string) (recovery.Lease, error) {
	return s.Gate.Start(AsOwner(ctx), gate.StartRequest{Factory: factory, Policy: policyName, Task: task}, "")
}
