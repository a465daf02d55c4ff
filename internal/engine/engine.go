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
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/notify"
	"github.com/andon/andon/internal/engine/restore"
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

// Config is what one replica needs. Only RedisURL, LocalToken, DataDir, Receivers and Tracer may be left out.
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

	MaxDefinitionBytes int
	MaxItems           int
	FeedRetention      time.Duration
	KeyRetention       time.Duration
	Logger             *slog.Logger
	Tracer             *tracing.Tracer
}

// Engine is one replica's services.
type Engine struct {
	Store      *store.Store
	Restore    *restore.Guard
	Bells      *feed.Bells
	Hub        *feed.Hub
	Notary     *evidence.Notary
	Tokens     *access.Tokens
	Factories  *factory.Registry
	Work       *work.Service
	Gate       *gate.Service
	Recovery   *recovery.Service
	Supervisor *supervisor.Service
	Notify     *notify.Service

	config Config
}

// Open migrates the database and wires the services. Nothing runs until [Engine.Run].
func Open(ctx context.Context, config Config) (*Engine, error) {
	config.Store.Logger = config.Logger
	db, err := store.Open(ctx, config.Store)
	if err != nil {
		return nil, err
	}
	e := &Engine{Store: db, config: config}
	if err := e.wire(ctx); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) wire(ctx context.Context) (err error) {
	db, bells := e.Store, &feed.Bells{}
	e.Bells, db.Ringer = bells, bells
	if e.config.RedisURL != "" {
		if bells.Relay, err = redisrelay.New(e.config.RedisURL, e.config.Logger); err != nil {
			return err
		}
	}
	guard := restore.Config{Folder: e.config.DataDir, ReadOnly: e.config.Visitor, Postgres: e.config.Store.PostgresURL != "", Logger: e.config.Logger}
	if e.Restore, err = restore.Open(ctx, db, guard); err != nil {
		return err
	}
	if e.Notary, err = evidence.NewNotary(ctx, db, e.config.SigningKey, access.Actor); err != nil {
		return err
	}
	db.Notary = e.Notary
	if err := db.LoadSecrets(ctx); err != nil {
		return err
	}
	if e.Hub, err = feed.NewHub(ctx, db, bells, e.config.Logger); err != nil {
		return err
	}

	e.Notify = notify.New(db, e.config.Receivers, e.config.Logger)
	db.Herald = e.Notify
	e.Tokens = access.NewTokens(db, bells, e.config.LocalToken, e.config.Logger)
	e.Factories = factory.NewRegistry(db, e.config.MaxDefinitionBytes)
	models := &inference.Service{
		Store: db, Factories: e.Factories, Catalog: e.config.Models, DefaultModel: e.config.DefaultModel, ReadableEvidence: e.config.ReadableEvidence,
	}
	e.Work = &work.Service{Store: db, Factories: e.Factories, Restore: e.Restore, Bells: bells, Classify: supervisor.Classify, MaxItems: e.config.MaxItems}
	e.Gate = &gate.Service{Store: db, Factories: e.Factories, Restore: e.Restore, Inference: models, Follower: e.Work}
	e.Recovery = &recovery.Service{Store: db, Bells: bells, Follower: e.Work}
	e.Supervisor = &supervisor.Service{
		Store: db, Factories: e.Factories, Work: e.Work,
		Inference: models, Autonomy: e.config.Autonomy,
	}
	e.Factories.Follower, e.Work.Ladder = e.Work, e.Supervisor

	jobs := e.Supervisor.Jobs()
	maps.Copy(jobs, e.Notify.Jobs())
	for name, job := range jobs {
		db.Handle(name, e.config.Tracer.Job(name, func(ctx context.Context, subject string) error {
			return e.inService(func(ctx context.Context) error { return job(access.AsSystem(ctx), subject) })(ctx)
		}))
	}
	return nil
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
	if e.Restore != nil {
		e.Restore.Close()
	}
	var relayErr error
	if e.Bells.Relay != nil {
		relayErr = e.Bells.Relay.Close()
	}
	return errors.Join(relayErr, e.Store.Close())
}
