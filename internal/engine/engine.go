// Package engine wires the services together. It listens on no network, so a server and a
// test with a fake clock run the very same rules.
package engine

import (
	"context"
	"crypto/ed25519"
	"errors"
	"log/slog"
	"maps"
	"time"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/configure"
	"github.com/andon/andon/internal/engine/erase"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/grant"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/notify"
	"github.com/andon/andon/internal/engine/restore"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/tracing"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/feed/redisrelay"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
	"github.com/andon/andon/supervisor"
)

// Config is what one replica needs. RedisURL, LocalToken, DataDir, Receivers, ReplaceModels and Tracer
// may be left out. The engine sets the store's hooks, except a Sign that is set already.
type Config struct {
	Store      store.Config
	RedisURL   string
	SigningKey ed25519.PrivateKey
	LocalToken string
	// DataDir keeps how far this replica has seen the database go.
	DataDir string
	// Visitor is set for a command that opens a server's data, and leaves nothing in its folder.
	Visitor   bool
	Receivers []*notify.Receiver

	Models           *llm.Catalog
	ReadableEvidence bool
	DefaultModel     string
	Autonomy         domain.Autonomy
	// ReplaceModels is [supervisor.Ladder.ReplaceModels].
	ReplaceModels func(agent string, models []string) []string

	MaxDefinitionBytes int
	MaxItems           int
	FeedRetention      time.Duration
	KeyRetention       time.Duration
	WorkRetention      time.Duration
	Logger             *slog.Logger
	Tracer             *tracing.Tracer
}

// Engine is one replica's services.
type Engine struct {
	Store      *store.Store
	Restore    *restore.Guard
	Waiters    *feed.Waiters
	Hub        *feed.Hub
	Notary     *evidence.Notary
	Tokens     *access.Tokens
	Factories  *configure.Service
	Runs       *runs.Service
	Work       *work.Service
	Gate       *gate.Service
	Erase      *erase.Service
	Recovery   *recovery.Service
	Supervisor *supervisor.Service
	Notify     *notify.Service

	config Config
}

// Open migrates the database and wires the services. Nothing runs until [Engine.Run].
func Open(ctx context.Context, config Config) (_ *Engine, err error) {
	e := &Engine{config: config, Waiters: &feed.Waiters{}}
	e.Restore = restore.NewGuard(restore.Config{Folder: config.DataDir, ReadOnly: config.Visitor, Postgres: config.Store.PostgresURL != "", Logger: config.Logger})
	if e.Notary, err = evidence.NewNotary(config.SigningKey, access.Actor); err != nil {
		return nil, err
	}
	hooks := &config.Store.Hooks
	hooks.Notify, hooks.Committed, hooks.Wake = notify.Hook(config.Receivers), e.Restore.NoteCommit, e.Waiters.Wake
	hooks.Announce = feed.Announce(notify.EventHook(config.Receivers))
	if hooks.Sign == nil {
		hooks.Sign = e.Notary.Sign
	}
	config.Store.Logger = config.Logger
	if e.Store, err = store.Open(ctx, config.Store); err != nil {
		return nil, err
	}
	if err := e.start(ctx); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.wire()
	return e, nil
}

// start does the first reads and writes. The guard goes first, since it may refuse the database.
func (e *Engine) start(ctx context.Context) (err error) {
	if e.config.RedisURL != "" {
		if e.Waiters.Relay, err = redisrelay.New(e.config.RedisURL, e.config.Logger); err != nil {
			return err
		}
	}
	if err := e.Restore.Start(ctx, e.Store); err != nil {
		return err
	}
	if err := e.Notary.PublishKey(ctx, e.Store); err != nil {
		return err
	}
	if err := e.Store.LoadSecrets(ctx); err != nil {
		return err
	}
	e.Hub, err = feed.NewHub(ctx, e.Store, e.Waiters, e.config.Logger)
	return err
}

// wire builds each service from those before it.
func (e *Engine) wire() {
	db, config, factories := e.Store, e.config, factory.NewRegistry()
	e.Notify = notify.New(db, config.Receivers, config.Logger)
	e.Tokens = access.NewTokens(db, e.Waiters, config.LocalToken, config.Logger)
	e.Tokens.OnRevoke = grant.RevokeMadeBy
	e.Runs = &runs.Service{Store: db, Waiters: e.Waiters}
	models := &inference.Service{Store: db, Factories: factories, Catalog: config.Models, DefaultModel: config.DefaultModel, ReadableEvidence: config.ReadableEvidence}
	ladder := &supervisor.Ladder{Inference: models, Autonomy: config.Autonomy, MaxItems: config.MaxItems, ReplaceModels: config.ReplaceModels}
	e.Work = &work.Service{Store: db, Factories: factories, Restore: e.Restore, Waiters: e.Waiters, Ladder: ladder, MaxItems: config.MaxItems}
	models.ReviewCap = e.Work.ReviewCap
	e.Erase = &erase.Service{Store: db, Retention: config.WorkRetention, Logger: config.Logger}
	e.Recovery = &recovery.Service{Store: db, Cards: e.Work}
	e.Factories = &configure.Service{
		Registry: factories, Store: db, Work: e.Work,
		MaxBytes: config.MaxDefinitionBytes, FeedRetention: config.FeedRetention, CheckProvider: config.Models.CheckProvider,
	}
	e.Gate = &gate.Service{Store: db, Factories: factories, Restore: e.Restore, Inference: models, Work: e.Work}
	e.Supervisor = &supervisor.Service{Ladder: ladder, Store: db, Factories: factories, Work: e.Work}

	jobs := e.Supervisor.Jobs()
	maps.Copy(jobs, e.Work.Jobs())
	maps.Copy(jobs, e.Notify.Jobs())
	for name, job := range jobs {
		db.Handle(name, config.Tracer.Job(name, func(ctx context.Context, subject string) error {
			return e.inService(func(ctx context.Context) error { return job(access.AsSystem(ctx), subject) })(ctx)
		}))
	}
}

// inService skips background work while a restored database is held. Its deadlines bring it back.
func (e *Engine) inService(do func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if e.Restore.HeldSince() != nil {
			return nil
		}
		return do(ctx)
	}
}

// Public returns what a caller may be told of an error. An internal cause goes to the log only.
func (e *Engine) Public(ctx context.Context, err error) *fault.Error {
	if refusal := fault.As(err); refusal != nil {
		return refusal
	}
	if ctx.Err() != nil {
		return &fault.Error{Code: fault.Unavailable, Message: "the request was interrupted; send it again"}
	}
	e.config.Logger.ErrorContext(ctx, "request failed", "error", err)
	if store.Full(err) {
		return &fault.Error{Code: fault.Unavailable, Message: "the database's disk is full, so nothing was changed; try again once its operator has made room"}
	}
	if store.Unreachable(err) {
		return &fault.Error{Code: fault.Unavailable, Message: "the database is not answering; try again shortly"}
	}
	return &fault.Error{Code: fault.Internal, Message: "something went wrong in the server; its log has the cause"}
}

// Close ends every connection. Call it after Run has returned.
func (e *Engine) Close() error {
	e.Restore.Close()
	var relayErr error
	if e.Waiters.Relay != nil {
		relayErr = e.Waiters.Relay.Close()
	}
	return errors.Join(relayErr, e.Store.Close())
}
