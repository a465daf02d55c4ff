package sdk_test

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// command is a line that a driver reads.
type command struct {
	ID string `json:"id"`
	Do string `json:"do"`

	Server         string `json:"server,omitempty"`
	Token          string `json:"token,omitempty"`
	Bank           string `json:"bank,omitempty"`
	PatienceMs     int64  `json:"patienceMs,omitempty"`
	Factory        string `json:"factory,omitempty"`
	Policy         string `json:"policy,omitempty"`
	Task           string `json:"task,omitempty"`
	Key            string `json:"key,omitempty"`
	RunID          string `json:"runId,omitempty"`
	CredentialFile string `json:"credentialFile,omitempty"`
	Wait           *bool  `json:"wait,omitempty"`

	toolCall
	Question    string `json:"question,omitempty"`
	Call        string `json:"call,omitempty"`
	Queue       string `json:"queue,omitempty"`
	HeartbeatMs int64  `json:"heartbeatMs,omitempty"`
}

// answer is a line that a driver writes.
type answer struct {
	ID      string          `json:"id"`
	Outcome string          `json:"outcome"`
	Value   json.RawMessage `json:"value,omitempty"`
	Code    string          `json:"code,omitempty"`
	Message string          `json:"message,omitempty"`
}

// language is a client, and how its driver is started.
type language struct {
	name         string
	cannotCancel bool
	command      func(t *testing.T) []string
}

var languages = []language{
	{name: "go", command: func(t *testing.T) []string { return []string{Must(os.Executable())(t)} }},
	{name: "python-async", command: pythonDriver("async")},
	{name: "python-sync", command: pythonDriver("sync"), cannotCancel: true},
	{name: "typescript", command: typeScriptDriver},
}

func pythonDriver(mode string) func(*testing.T) []string {
	return func(t *testing.T) []string {
		python := testenv.Venv(t, filepath.Join(root, "sdk/python"), "python")
		dependOn(t, "sdk/python/src")
		dependOn(t, "sdk/python/tests")
		return []string{python, filepath.Join(root, "sdk/python/tests/driver.py"), mode}
	}
}

var buildTypeScriptTests = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("npm", "--prefix", filepath.Join(root, "sdk/typescript"), "run", "build:test").CombinedOutput()
})

func typeScriptDriver(t *testing.T) []string {
	node := testenv.Node(t, filepath.Join(root, "sdk/typescript"))
	dependOn(t, "sdk/typescript/src")
	dependOn(t, "sdk/typescript/test")
	output, err := buildTypeScriptTests()
	require.NoError(t, err, string(output))
	return []string{node, filepath.Join(root, "sdk/typescript/build/test/driver.js")}
}

// driver is a process that works one client as it is told. Scenarios share it, one after another.
type driver struct {
	monitor
	stdin   io.Writer
	stderr  testenv.Log
	answers map[string]answer
	exited  chan struct{}
	kill    func()
}

func startDriver(t *testing.T, program []string) *driver {
	t.Helper()
	d := &driver{answers: map[string]answer{}, exited: make(chan struct{})}
	process := exec.CommandContext(t.Context(), program[0], program[1:]...)
	process.Env, process.Stderr = append(os.Environ(), goDriverVariable+"=true"), &d.stderr
	d.stdin = Must(process.StdinPipe())(t)
	lines := bufio.NewScanner(Must(process.StdoutPipe())(t))
	lines.Buffer(nil, 16<<20)
	require.NoError(t, process.Start())
	go func() {
		defer close(d.exited)
		for lines.Scan() {
			var next answer
			if err := json.Unmarshal(lines.Bytes(), &next); err != nil {
				t.Errorf("the driver wrote %.200q: %v", lines.Text(), err)
			}
			d.update(func() { d.answers[next.ID] = next })
		}
		_ = process.Wait()
	}()
	d.kill = func() {
		_ = process.Process.Kill()
		<-d.exited
	}
	t.Cleanup(d.kill)
	return d
}

func (d *driver) alive() bool {
	select {
	case <-d.exited:
		return false
	default:
		return true
	}
}
