package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/agent/hook"
)

// The bounds of a hook's time-out. Some hosts take one past 24 days for none at all.
const (
	minHookTimeout = 15 * time.Second
	maxHookTimeout = 7 * 24 * time.Hour
)

const policyCheckTimeout = 5 * time.Second

func hookInstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install AGENT",
		Short: "Add the hook to the settings of claude, codex or gemini",
		Long: `Add the hook to the settings of claude, codex or gemini, and leave the rest of them as it is.

For conversations that "andon worker" does not start, pass a worker's --token. It is kept in
~/.andon/hooks, and not in the settings.`,
		Example: `  andon hook install claude
  andon hook install gemini --user --token "$(andon token create laptop --role worker)"`,
		ValidArgsFunction: completeArgument(0, hostNames()),
	}
	var (
		path    string
		forUser bool
	)
	flags, out, timeout := newHookFlags(cmd), newOutput(cmd), duration{time.Hour}
	cmd.Flags().Var(&timeout, "timeout", "how long a call may wait for a person")
	cmd.Flags().BoolVar(&forUser, "user", false, "change your own settings, and not this project's")
	cmd.Flags().StringVar(&path, "settings", "", "change this `FILE`, and not this project's settings")
	cmd.MarkFlagsMutuallyExclusive("user", "settings")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		host, err := hostNamed(args[0])
		if err != nil {
			return err
		}
		if timeout.Duration < minHookTimeout || timeout.Duration > maxHookTimeout {
			return usagef("--timeout must be between 15s and 7d")
		}
		if _, err := client.New(flags.server, ""); flags.server != "" && err != nil {
			return usagef("--server: %w", err)
		}
		if path == "" {
			if path, err = settingsOf(host, forUser); err != nil {
				return err
			}
		}
		tokenNote, err := flags.saveToken(cmd.Context())
		if err != nil {
			return err
		}
		changed, err := hook.Installation{Host: host, Program: ownCommand(), Flags: flags.arguments(), Timeout: timeout.Duration}.Install(path)
		if err != nil {
			return err
		}
		if err := flags.checkPolicy(cmd.Context()); err != nil {
			out.progress(view.Line("Warning: outside `andon worker` the hook will deny every call, since %v", err))
		}
		text := view.Line("%s already has the hook.", path)
		if changed {
			text = view.Line("%s now asks Andon before each tool call: see %s.", host.Title, path)
		}
		if text += tokenNote; host.Reminder != "" {
			text += view.Line("%s", host.Reminder)
		}
		return out.print(struct {
			Settings string `json:"settings"`
			Changed  bool   `json:"changed"`
		}{path, changed}, text)
	}
	return cmd
}

func hostNames() (names []string) {
	for _, host := range hook.Hosts() {
		names = append(names, host.Name)
	}
	return names
}

func hostNamed(word string) (hook.Host, error) {
	hosts, names := hook.Hosts(), hostNames()
	name, err := keyword("agent", word, names)
	if err != nil {
		return hook.Host{}, err
	}
	return hosts[slices.Index(names, name)], nil
}

func settingsOf(host hook.Host, forUser bool) (string, error) {
	if !forUser {
		return filepath.FromSlash(host.Settings), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, host.Settings), err
}

// ownCommand prefers the bare name, which works for everyone who shares the settings.
func ownCommand() string {
	self, err := os.Executable()
	if _, notOnPath := exec.LookPath("andon"); notOnPath == nil || err != nil {
		return "andon"
	}
	return self
}

func (f *hookFlags) arguments() []string {
	arguments := []string{"--factory", f.factory, "--policy", f.policy}
	if f.server != "" {
		arguments = append(arguments, "--server", f.server)
	}
	return arguments
}

// saveToken keeps the token, if there is one and it is a worker's, and says where that leaves the user.
func (f *hookFlags) saveToken(ctx context.Context) (note string, err error) {
	place, err := f.standalone(f.server)
	if err != nil {
		return "", err
	}
	if place.Token == "" {
		return f.warnIfNoToken()
	}
	api, err := client.New(place.ServerURL, place.Token)
	if err == nil {
		err = api.RequireWorker(ctx)
	}
	if _, isVariable := origin(f.cmd, "token"); isVariable && client.CodeOf(err) == client.CodeForbidden {
		note, err = f.warnIfNoToken()
		return view.Line("The token in %s is not a worker's, so the hook will not use it.", place.TokenOrigin) + note, err
	}
	if err != nil {
		return "", fmt.Errorf("nothing was installed: %w", place.BlameToken(err))
	}
	file, err := hook.SaveToken(place.StateDir, f.server, f.factory, place.Token)
	return view.Line("Its token, from %s, is in %s.", place.TokenOrigin, file), err
}

// checkPolicy returns the server's refusal of the factory or the policy. That is only worth a warning,
// since they may be applied later, and a server that cannot be asked gives none.
func (f *hookFlags) checkPolicy(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, policyCheckTimeout)
	defer cancel()
	place, _ := f.installed(f.server) // With no token of the hook's, the installer's own is tried.
	endpoint, err := (&connection{server: f.server, token: cmp.Or(place.Token, f.token)}).endpoint()
	var api *client.Client
	if err == nil {
		api, err = client.New(endpoint.URL, endpoint.Token)
	}
	if err == nil {
		err = api.CheckPolicy(ctx, client.PolicyCheckInput{Factory: f.factory, Policy: f.policy})
	}
	code := client.CodeOf(err)
	if code == client.CodeNotFound || code == client.CodeInvalidInput || code == client.CodeForbidden && place.Token != "" {
		return err
	}
	return nil
}

func (f *hookFlags) warnIfNoToken() (note string, err error) {
	if place, err := f.installed(f.server); place.Token != "" || err != nil {
		return "", err
	}
	return "Outside `andon worker` it denies every call, until you install it again with\n" +
		"  --token \"$(andon token create NAME --role worker)\"\n", nil
}
