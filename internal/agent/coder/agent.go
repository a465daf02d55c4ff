// Package coder knows the coding agents that a worker can start by name: how each is started with
// Andon's hook, what it is told, and how to read the events that it prints.
package coder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/andon/andon/internal/agent/hook"
	"github.com/andon/andon/internal/agent/wall"
)

// Agent is a coding agent. Its Name is also that of its program.
type Agent struct {
	hook.Host
	// pkg is the npm package that installs it.
	pkg string
	// ReportsCost is set if it says what it has spent in money.
	ReportsCost bool

	// signIn is where it may find a key.
	signIn signIn
	// launch returns how it is started, but for the person's own arguments.
	launch func(Setting) (Launch, error)
	// newReader returns what reads the events of one session.
	newReader func(*Session) reader
	// ledger is where it notes what it uses, if its events tell that only at the end.
	ledger *ledger
}

// For returns the agent that is one of the hook's hosts.
func For(host hook.Host) Agent {
	agent := map[string]func() Agent{"claude": claude, "codex": codex, "gemini": gemini}[host.Name]()
	agent.Host = host
	return agent
}

// Setting is what surrounds an agent for one session.
type Setting struct {
	// Environ is what it inherits, and Workspace where it starts.
	Environ   []string
	Workspace string
	// Hook is how it calls Andon. The agent fills in its Host.
	Hook hook.Installation
	// TelemetryURL passes what is posted to it on to [Session.ReadTelemetry].
	TelemetryURL string
}

// Launch is how an agent is started. It reads its prompt on standard input.
type Launch struct {
	Arguments []string
	// Environ is added to what it inherits.
	Environ []string
	// Furnish changes the copies of the person's settings, by their names below the home folder. It may be nil.
	Furnish func(files map[string]string) error
}

// Launch changes neither the workspace nor the person's own settings.
func (a Agent) Launch(setting Setting) (Launch, error) {
	setting.Hook.Host = a.Host
	return a.launch(setting)
}

// Missing words the error of an agent that is not on the PATH.
func (a Agent) Missing() error {
	return fmt.Errorf("%s is not on the PATH; install %s, as with `npm install -g %s`", a.Name, a.Title, a.pkg)
}

// hookAtHome adds the hook to the copy of the person's settings.
func hookAtHome(installation hook.Installation) func(map[string]string) error {
	return func(files map[string]string) error {
		name := installation.Host.Settings
		settings, err := installation.Merge([]byte(files[name]))
		if err != nil {
			return fmt.Errorf("cannot add Andon's hook to a copy of ~/%s: %w", name, err)
		}
		files[name] = string(settings)
		return nil
	}
}

// signIn lists what lets an agent reach a model from inside the wall.
type signIn struct {
	// folder holds its files, below the home folder or else where folderVariable says.
	folder, folderVariable string
	// variables count if they are set.
	variables string
	// files count if they hold one of their words.
	files map[string]string
	// advice says what to do if there is none.
	advice string
}

func (s signIn) read(environ []string, name string) string {
	folder := wall.Lookup(environ, s.folderVariable)
	if s.folderVariable == "" || folder == "" {
		folder = filepath.Join(wall.Lookup(environ, "HOME"), s.folder)
	}
	content, _ := os.ReadFile(filepath.Join(folder, name)) // One that cannot be read is no sign-in.
	return string(content)
}

// CheckSignIn returns an error if the agent has no key at all. Only its provider can say whether one is good.
func (a Agent) CheckSignIn(environ []string) error {
	if slices.ContainsFunc(strings.Fields(a.signIn.variables), func(name string) bool { return wall.Lookup(environ, name) != "" }) {
		return nil
	}
	for name, words := range a.signIn.files {
		content := a.signIn.read(environ, name)
		if slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(content, word) }) {
			return nil
		}
	}
	return fmt.Errorf("%s has no key; %s", a.Title, a.signIn.advice)
}
