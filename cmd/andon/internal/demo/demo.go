// Package demo runs a throwaway server with an example factory and real worker processes,
// and tells what the live feeds report. It uses the public API, as any user would.
package demo

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/cmd/andon/internal/orderfile"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/server"
)

// Names from the demo's definition.
const (
	factoryName = "demo"
	specialist  = "checker"
)

//go:embed files
var files embed.FS

// Config says how to run the demo.
type Config struct {
	// Once ends the demo after its story, instead of handing over to the user.
	Once bool
	// Server has the models and the operator's settings. The demo chooses the rest.
	Server   server.Config
	Listener net.Listener
	// Executable is the andon binary, and ProgramCommand its subcommand that calls [Program].
	Executable     string
	ProgramCommand string
	Story, Errors  io.Writer
}

type demo struct {
	Config
	owner local.Endpoint
	// workspace is the folder in which the workers do their work.
	workspace string
	// api is the person whom the demo plays.
	api     *client.Client
	workers *workers
	bank    *bank
}

// model is what the supervisors and the planner are.
func (d *demo) model() string {
	return cmp.Or(d.Server.Model, d.Server.Settings.DefaultModel, definition.RulesModel)
}

// scripted reports whether the supervisors' choices are known beforehand.
func (d *demo) scripted() bool { return d.model() == definition.RulesModel }

// Run plays the demo, and leaves no process or file behind.
func Run(ctx context.Context, config Config) (err error) {
	dir, err := os.MkdirTemp("", "andon-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	d := &demo{
		Config:    config,
		owner:     local.Endpoint{URL: local.URL(config.Listener), Token: local.NewToken()},
		workspace: filepath.Join(dir, "workspace"),
	}
	if !config.Once {
		defer d.publish(ctx)()
	}

	// Whatever fails in the background ends the story, with its cause.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	stop, err := d.serve(ctx, filepath.Join(dir, "data"), fail)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()

	workerToken, err := d.setUp(ctx)
	if err != nil {
		return err
	}
	if d.bank, err = openBank(ctx, fail); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.bank.server.Close()) }()
	d.workers = &workers{demo: d, token: workerToken, tempDir: dir, fail: fail}
	defer d.workers.stopAll()

	if err = d.play(ctx); err == nil && !config.Once {
		err = d.handOver(ctx)
	}
	return d.outcome(ctx, err)
}

// outcome prefers the cause that ended ctx. An interrupt is how the long demo is meant to end.
func (d *demo) outcome(ctx context.Context, err error) error {
	if broken, ok := errors.AsType[backgroundError](context.Cause(ctx)); ok {
		return broken
	}
	if ctx.Err() != nil && !d.Once {
		return nil
	}
	return err
}

// backgroundError is the failure of the server, the bank or a worker.
type backgroundError struct{ error }

// serve starts the server, which outlives ctx so that the workers can stop before it does.
func (d *demo) serve(ctx context.Context, dataDir string, fail context.CancelCauseFunc) (stop func() error, err error) {
	config := d.Server
	config.DataDir, config.LocalToken = dataDir, d.owner.Token
	config.Logger = slog.New(slog.NewTextHandler(d.Errors, &slog.HandlerOptions{Level: slog.LevelError}))
	andon, err := server.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	serving, cancel := context.WithCancel(context.WithoutCancel(ctx))
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		if err := andon.Serve(serving, d.Listener); err != nil {
			fail(backgroundError{fmt.Errorf("the demo's server failed: %w", err)})
		}
	}()
	return func() error {
		cancel()
		<-drained
		return andon.Close()
	}, nil
}

// setUp lays out the workspace, applies the factory, and makes a token for the person and
// one for the workers.
func (d *demo) setUp(ctx context.Context) (workerToken string, err error) {
	embedded, err := fs.Sub(files, "files")
	if err != nil {
		return "", err
	}
	if err := os.CopyFS(d.workspace, embedded); err != nil {
		return "", err
	}
	source, err := fs.ReadFile(embedded, "factory.yaml")
	if err != nil {
		return "", err
	}
	owner, err := client.New(d.owner.URL, d.owner.Token)
	if err != nil {
		return "", err
	}
	if _, err := owner.ApplyFactory(ctx, client.FactoryApplyInput{Definition: string(source)}); err != nil {
		return "", err
	}
	person, err := owner.CreateToken(ctx, client.TokenCreateInput{Name: "the demo", Role: client.TokenRoleOperator})
	if err != nil {
		return "", err
	}
	d.api = owner.WithToken(person.Secret)
	worker, err := owner.CreateToken(ctx, client.TokenCreateInput{Name: "demo workers", Role: client.TokenRoleWorker})
	return worker.Secret, err
}

// order places one of the demo's orders, and returns a cursor from just before it.
func (d *demo) order(ctx context.Context, name string) (order client.WorkOrder, cursor string, err error) {
	source, err := files.ReadFile("files/" + name)
	if err != nil {
		return order, "", err
	}
	if cursor, err = d.api.FeedCursor(ctx); err != nil {
		return order, "", err
	}
	order, err = orderfile.Place(ctx, d.api, source)
	return order, cursor, err
}
