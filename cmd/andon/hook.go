package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/internal/agent/hook"
	"github.com/andon/andon/internal/agent/worker"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hook COMMAND",
		Short:   "Gate a coding agent's tool calls",
		Example: "  andon hook install claude",
	}
	for _, host := range hook.Hosts() {
		cmd.AddCommand(hookHostCommand(host))
	}
	cmd.AddCommand(hookInstallCommand())
	return cmd
}

func hookHostCommand(host hook.Host) *cobra.Command {
	cmd := &cobra.Command{
		Use:   host.Name,
		Short: fmt.Sprintf("Answer one of %s's hook events", host.Title),
		Long: fmt.Sprintf(`Read one of %s's hook events on standard input. The one before a tool call becomes a
proposal, and the one after it the receipt. Whatever goes wrong, the call is denied.

Under "andon worker" it acts in the worker's run. Otherwise each conversation is a run of its own.`, host.Title),
		Example: fmt.Sprintf("  andon hook %s --factory coding < event.json", host.Name),
	}
	flags, timeout := newHookFlags(cmd), duration{host.Timeout}
	cmd.Flags().Var(&timeout, "timeout", "how long the agent gives this hook; a call is denied shortly before")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if os.Getenv(worker.EnvHooked) != "" && os.Getenv(worker.EnvContained) != "" {
			_, err := io.Copy(io.Discard, cmd.InOrStdin()) // The worker's own hook has this event too.
			return err
		}
		return hook.Handle(cmd.Context(), hook.Config{
			Host: host, Timeout: timeout.Duration, Patience: hook.DefaultPatience, Attended: host.Attended(),
			Locate: flags.place, Log: log.New(cmd.ErrOrStderr(), "", 0),
		}, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	return cmd
}

// hookFlags say where a conversation that no worker started gets its run.
type hookFlags struct {
	cmd                            *cobra.Command
	server, token, factory, policy string
}

func newHookFlags(cmd *cobra.Command) *hookFlags {
	f := &hookFlags{cmd: cmd}
	cmd.Flags().StringVar(&f.server, "server", "", "the server's `URL`, if it is not the local one")
	cmd.Flags().StringVar(&f.token, "token", "", "a worker token's `SECRET`; not needed under a worker")
	cmd.Flags().StringVar(&f.factory, "factory", "coding", "the `NAME` of the factory for conversations outside a worker")
	cmd.Flags().StringVar(&f.policy, "policy", "coding", "the `NAME` of their policy")
	return f
}

// place never looks at the local server's token, which is a person's.
func (f *hookFlags) place() (hook.Place, error) {
	place := hook.Place{ServerURL: os.Getenv(worker.EnvServer), RunID: os.Getenv(worker.EnvRunID), CredentialFile: os.Getenv(worker.EnvRunTokenFile)}
	switch {
	case place.RunID != "" && place.CredentialFile != "":
		place.Contained = os.Getenv(worker.EnvContained) != ""
		return place, nil
	case place.RunID != "" || place.CredentialFile != "":
		return place, fmt.Errorf("under a worker, the agent must pass $%s and $%s on to its hooks", worker.EnvRunID, worker.EnvRunTokenFile)
	}
	// A person exports variables for their own commands, so what they installed comes first.
	servers := []string{f.server}
	if _, isVariable := origin(f.cmd, "server"); isVariable {
		servers = append(servers, "")
	}
	if _, isVariable := origin(f.cmd, "token"); isVariable || f.token == "" {
		for _, server := range servers {
			if place, err := f.installed(server); err != nil || place.Token != "" {
				return place, err
			}
		}
	}
	place, err := f.standalone(f.server)
	if err == nil && place.Token == "" {
		err = errors.New("the hook has no token; a person must run `andon hook install` with a worker's --token")
	}
	return place, err
}

// installed has the token that was saved for a server, if any was.
func (f *hookFlags) installed(server string) (hook.Place, error) {
	place, err := f.standalone(server)
	if err == nil {
		place.Token, place.TokenOrigin, err = hook.SavedToken(place.StateDir, server, f.factory)
	}
	return place, err
}

// standalone has the token that was given, if any was. An empty server is the local one.
func (f *hookFlags) standalone(server string) (hook.Place, error) {
	dir, err := local.DefaultDir()
	if err != nil {
		return hook.Place{}, err
	}
	var found local.Endpoint
	if server == "" {
		found, err = local.Find(dir, "")
	}
	tokenOrigin, _ := origin(f.cmd, "token")
	return hook.Place{
		ServerURL: cmp.Or(server, found.URL, "http://"+defaultListen), Token: strings.TrimSpace(f.token), TokenOrigin: tokenOrigin,
		Factory: f.factory, Policy: f.policy, StateDir: filepath.Join(dir, "hooks"),
	}, err
}
