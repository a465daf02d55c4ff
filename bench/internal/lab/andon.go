package lab

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/andon/andon/bench/internal/api"
)

// Andon is a running "andon serve".
type Andon struct {
	*Process
	// Address is its HOST:PORT, and Owner an owner's token.
	Address, Owner string

	lab      *Lab
	profiler string
}

// StartAndon starts a server with default settings, apart from any further arguments.
func (l *Lab) StartAndon(ctx context.Context, database *Database, owner string, args ...string) (*Andon, error) {
	a := &Andon{Owner: owner, lab: l}
	data := database.Dir
	if database.Store == PostgreSQL {
		data = filepath.Join(data, fmt.Sprint("replica", len(l.processes)))
		args = append(args, "--database-url", database.URL)
	}
	cmd := a.Command(ctx, append([]string{"serve", "--listen", AnyPort, "--pprof-listen", AnyPort, "--data", data}, args...)...)
	cmd.Env = append(cmd.Env, "ANDON_OWNER_TOKEN="+owner)
	process, addresses, err := l.Start(ctx, Server, `(?s)Profiles are at http://([^/]+)/\S+\n.*listening on http://(\S+)\n`, cmd)
	if err != nil {
		return nil, err
	}
	a.Process, a.profiler, a.Address = process, addresses[0], addresses[1]
	return a, nil
}

// Command prepares to run the binary, with the lab as its home and none of the user's settings.
func (a *Andon) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, a.lab.binary, args...)
	cmd.Dir, cmd.Env = a.lab.Dir, []string{"HOME=" + a.lab.Dir}
	return cmd
}

// AsOwner is [Andon.Command] for a command that calls this server.
func (a *Andon) AsOwner(ctx context.Context, args ...string) *exec.Cmd {
	cmd := a.Command(ctx, args...)
	cmd.Env = append(cmd.Env, "ANDON_SERVER=http://"+a.Address, "ANDON_TOKEN="+a.Owner)
	return cmd
}

// Verify exports the evidence of a run or an order, checks it with "andon verify", and returns that report.
func (a *Andon) Verify(ctx context.Context, id string) (string, error) {
	run := func(input []byte, args ...string) ([]byte, error) {
		var complaint bytes.Buffer
		cmd := a.AsOwner(ctx, args...)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaint
		out, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("andon %s: %w: %s", args[0], err, &complaint)
		}
		return out, nil
	}
	keys, err := run(nil, "evidence", "keys")
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(a.lab.Dir, "keys.json"), keys, 0o600); err != nil {
		return "", err
	}
	export, err := run(nil, "evidence", id)
	if err != nil {
		return "", err
	}
	report, err := run(export, "verify", "-", "--keys", "keys.json")
	return string(report), err
}

// Profile fetches one of the server's profiles, such as "profile?seconds=5" or "heap".
func (a *Andon) Profile(ctx context.Context, which string) ([]byte, error) {
	conn := api.Conns(a.profiler, 1)[0]
	defer conn.Close()
	return conn.Send(ctx, http.MethodGet, "/debug/pprof/"+which, "", nil)
}
