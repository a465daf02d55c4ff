package upstream

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/base/procgroup"
	"github.com/andon/andon/internal/base/secret"
)

// exitGrace is how long a server has at each step: to notice the end of its input, to obey
// a signal, and to have the end of its output read.
const exitGrace = time.Second

// process is a server's program, and our ends of its standard input and output.
type process struct {
	*procgroup.Group
	input *os.File
	// messages is its output without the lines that it logs there.
	messages *filtered
	// end returns once the whole group has gone.
	end func()
}

func startProcess(config Config) (*process, error) {
	stdin, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = stdin.Close() }()
	output, stdout, err := os.Pipe()
	if err != nil {
		_ = input.Close()
		return nil, err
	}
	defer func() { _ = stdout.Close() }()

	secrets := secret.NewLocal().Remembering()
	secrets.AddEnviron(config.Environ)
	stderr := secrets.Writer(config.Stderr)
	cmd := exec.Command(config.Command[0], config.Command[1:]...) //nolint:noctx // It is ended through its group.
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdin, stdout, stderr, exitGrace
	// A nil environment would mean all of ours.
	cmd.Env = slices.DeleteFunc(append([]string{}, config.Environ...), config.withholds)
	group, err := config.Wall.Start(cmd, wall.Paths{})
	if err != nil {
		_, _ = input.Close(), output.Close()
		return nil, err
	}
	strays := secrets.Writer(config.Stderr)
	p := &process{Group: group, input: input, messages: messagesOf(output, strays, cmp.Or(config.quotedGrace, quotedGrace))}
	p.end = sync.OnceFunc(func() {
		p.stop()
		_ = stderr.Close() // A log that cannot be written to cannot be told so either.
		<-p.messages.done
		_ = strays.Close()
	})
	go func() {
		<-p.Exited()
		p.end()
	}()
	return p, nil
}

func (c Config) withholds(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(strings.ToUpper(name), "ANDON_") || slices.Contains(c.Withheld, name) || holdsAny(value, c.Secrets)
}

func holdsAny(value string, secrets []string) bool {
	return slices.ContainsFunc(secrets, func(secret string) bool { return secret != "" && strings.Contains(value, secret) })
}

func (p *process) stop() {
	_ = p.input.Close()
	select {
	case <-p.Exited():
	case <-time.After(exitGrace):
		p.Terminate(exitGrace)
	}
	p.Kill()
	// An answer may still be in the pipe, and a process that left the group may hold it open.
	time.AfterFunc(exitGrace, func() { _ = p.messages.Close() })
}

// lockedWriter lets a program's two streams share a log.
type lockedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(data)
}
