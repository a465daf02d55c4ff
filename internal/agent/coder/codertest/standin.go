package codertest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// envQuota names the file that is there while the quota is spent.
const envQuota = "STAND_IN_QUOTA"

// StandIn is claude, codex and gemini, as programs that need no model.
type StandIn struct {
	t   testing.TB
	dir string
	// Environ puts them first on the PATH, and gives each a key.
	Environ []string
}

// Install links the three names to a program that calls [Main] first.
func Install(t testing.TB, program string) *StandIn {
	t.Helper()
	s := &StandIn{t: t, dir: t.TempDir()}
	for name := range dialects {
		require.NoError(t, os.Symlink(program, filepath.Join(s.dir, name)))
	}
	s.Environ = []string{
		"PATH=" + s.dir + string(filepath.ListSeparator) + os.Getenv("PATH"), envQuota + "=" + s.quotaFile(),
		"ANTHROPIC_API_KEY=stand-in", "CODEX_API_KEY=stand-in", "GEMINI_API_KEY=stand-in",
	}
	return s
}

// quotaFile is in a folder on the PATH, which the wall shows.
func (s *StandIn) quotaFile() string { return filepath.Join(s.dir, "quota") }

// SpendQuota has every call of a model refused until [StandIn.RenewQuota]. The refusal says when the quota resets, unless that is zero.
func (s *StandIn) SpendQuota(resets time.Time) {
	require.NoError(s.t, os.WriteFile(s.quotaFile()+".next", []byte(resets.Format(time.RFC3339)), 0o644))
	require.NoError(s.t, os.Rename(s.quotaFile()+".next", s.quotaFile()))
}

// RenewQuota ends the refusals.
func (s *StandIn) RenewQuota() { require.NoError(s.t, os.Remove(s.quotaFile())) }

// dialect is how one agent prints, keeps its session file and calls its hooks.
type dialect interface {
	start()
	// call is the model's reply with a tool call, and the hooks and events around it.
	call(Move)
	finish(words string)
	refuse(resets time.Time)
}

var dialects = map[string]func(*agent) dialect{
	"claude": func(a *agent) dialect { return claude{a} },
	"codex":  func(a *agent) dialect { return codex{a} },
	"gemini": func(a *agent) dialect { return gemini{a} },
}

// Main does not return if the program was started under an agent's name.
func Main() {
	name := filepath.Base(os.Args[0])
	if dialects[name] == nil {
		return
	}
	prompt, err := io.ReadAll(os.Stdin)
	check(err)
	a := &agent{home: os.Getenv("HOME"), workspace: os.Getenv("PWD")}
	speaker := dialects[name](a)
	for speaker.start(); !a.halted; {
		if written, err := os.ReadFile(os.Getenv(envQuota)); err == nil {
			resets, _ := time.Parse(time.RFC3339, string(written))
			speaker.refuse(resets)
			os.Exit(1)
		}
		move := Next(string(prompt), a.calls, a.seen)
		if move.Hangs {
			time.Sleep(24 * time.Hour)
		}
		if a.calls++; move.Words != "" {
			speaker.finish(move.Words)
			os.Exit(0)
		}
		speaker.call(move)
	}
	speaker.finish("")
	os.Exit(0)
}

// agent is what the dialects share.
type agent struct {
	home, workspace string
	// transcript is its session file, and hooks its commands by event.
	transcript string
	hooks      map[string][]string
	// calls counts those of the model, and seen has the results of its tools.
	calls int
	seen  string
	// halted is set once a hook has told it to stop.
	halted bool
}

type object = map[string]any

// session is the ID of every stand-in's conversation.
const session = "0a0a0a0a-0000-4000-8000-000000000000"

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "stand-in:", err)
		os.Exit(2)
	}
}

func emit(event object) { check(json.NewEncoder(os.Stdout).Encode(event)) }

func (a *agent) record(entry object) {
	check(os.MkdirAll(filepath.Dir(a.transcript), 0o700))
	file, err := os.OpenFile(a.transcript, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	check(err)
	check(errors.Join(json.NewEncoder(file).Encode(entry), file.Close()))
}

// loadHooks takes the settings on the command line, and those of the home folder and the project.
func (a *agent) loadHooks(name string) {
	var all [][]byte
	if at := slices.Index(os.Args, "--settings"); at >= 0 {
		all = append(all, []byte(os.Args[at+1]))
	}
	for _, dir := range []string{a.home, a.workspace} {
		if content, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			all = append(all, content)
		}
	}
	a.hooks = map[string][]string{}
	if slices.Contains(os.Args, "--bare") { // As Claude Code does.
		return
	}
	for _, content := range all {
		var settings struct {
			Hooks map[string][]struct{ Hooks []struct{ Command string } }
		}
		check(json.Unmarshal(content, &settings))
		for event, groups := range settings.Hooks {
			for _, group := range groups {
				for _, handler := range group.Hooks {
					a.hooks[event] = append(a.hooks[event], handler.Command)
				}
			}
		}
	}
}

// hook sends an event to each of its hooks, and returns why one denies the call, or "".
func (a *agent) hook(name string, parts ...object) (denial string) {
	event := object{"hook_event_name": name, "session_id": session, "cwd": a.workspace, "transcript_path": a.transcript}
	for _, part := range parts {
		maps.Copy(event, part)
	}
	encoded, err := json.Marshal(event)
	check(err)
	for _, command := range a.hooks[name] {
		cmd := exec.CommandContext(context.Background(), "sh", "-c", command)
		cmd.Stdin = bytes.NewReader(encoded)
		printed, err := cmd.Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 2 {
			denial = string(exit.Stderr)
		}
		var reply struct {
			Decision, Reason   string
			Continue           *bool
			HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason string }
		}
		_ = json.Unmarshal(printed, &reply) // Silence allows.
		if specific := reply.HookSpecificOutput; cmp.Or(reply.Decision, specific.PermissionDecision) == "deny" {
			denial = cmp.Or(reply.Reason, specific.PermissionDecisionReason)
		}
		a.halted = a.halted || reply.Continue != nil && !*reply.Continue
	}
	return denial
}

// carryOut returns what a move prints, and its exit status.
func (a *agent) carryOut(move Move) (output string, status int) {
	cmd := exec.CommandContext(context.Background(), "sh", "-c", move.Command)
	if move.File != "" {
		cmd.Args = []string{"sh", "-c", `mkdir -p "$(dirname "$0")" && cat >"$0"`, move.File}
		cmd.Stdin = strings.NewReader(move.Content + "\n")
	}
	printed, _ := cmd.CombinedOutput()
	a.seen += string(printed)
	return strings.TrimSpace(string(printed)), cmd.ProcessState.ExitCode()
}
