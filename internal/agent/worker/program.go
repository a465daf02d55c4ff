package worker

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/procgroup"
	"github.com/andon/andon/internal/base/secret"
)

// The variables that a program is given.
const (
	EnvServer       = "ANDON_SERVER"
	EnvRunID        = "ANDON_RUN_ID"
	EnvRunTokenFile = "ANDON_RUN_TOKEN_FILE"
	EnvResult       = "ANDON_RESULT"
	// EnvContained is set for a contained program.
	EnvContained = "ANDON_CONTAINED"
)

const (
	// exitGrace is how long a program has between being asked to exit and being killed.
	exitGrace = 3 * time.Second
	// drainGrace is the same for what a program leaves behind, holding its output open.
	drainGrace = time.Second
	// tailBytes is how much of the output a failure keeps.
	tailBytes = 2048
)

// program is a running command and the reader of its output.
type program struct {
	*procgroup.Group
	output      *os.File
	stopNetwork func()
	// tail belongs to the reader until drained is closed.
	tail    []byte
	drained chan struct{}
	// muted stops the echo, so that a slow log cannot cost a failure the end of its output.
	muted atomic.Bool
}

func (j *job) start() (*program, error) {
	input, err := os.Open(j.inputFile())
	if err != nil {
		return nil, err
	}
	defer func() { _ = input.Close() }()
	output, sink, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = sink.Close() }()

	cmd := exec.Command(j.executable, j.Command[1:]...) //nolint:noctx // It is ended through its group.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, sink, sink
	cmd.Dir = j.workspace
	cmd.Env = append(slices.Clone(j.Environ),
		"PWD="+j.workspace,
		EnvServer+"="+j.ServerURL,
		EnvRunID+"="+j.run.ID,
		EnvRunTokenFile+"="+j.tokenFile(),
		EnvResult+"="+j.resultFile(),
	)
	if j.Wall.Contains() {
		cmd.Env = throughProxy(cmd.Env)
	}
	j.advice.on, j.advice.log = j.Wall.Adviser(cmd, j.paths), func(text string) { j.notef("%s", j.secrets.Text(text)) }
	group, listeners, err := j.Wall.StartListening(cmd, j.paths, j.ports()...)
	if err != nil {
		_ = output.Close()
		return nil, err
	}
	p := &program{Group: group, output: output, stopNetwork: j.serveNetwork(listeners), drained: make(chan struct{})}
	go p.read(masked(output, j.secrets), func(line string) {
		j.Log.Printf("%s | %s", j.run.ID, line)
		j.advice.read(line)
	})
	return p, nil
}

// isSecret picks out Andon's tokens and URLs, and the worker's own token under any name.
func (w *worker) isSecret(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	name = strings.ToUpper(name)
	return strings.Contains(value, w.Token) ||
		strings.HasPrefix(name, "ANDON_") && (strings.Contains(name, "TOKEN") || strings.HasSuffix(name, "_URL"))
}

// masked returns output with its secrets masked, before any line is split or cut. Read it to its end.
func masked(output io.Reader, secrets *secret.Masker) io.Reader {
	reader, writer := io.Pipe()
	go func() {
		masking := secrets.Writer(writer)
		_, err := io.Copy(masking, output)
		writer.CloseWithError(errors.Join(err, masking.Close()))
	}()
	return reader
}

// read passes the output on line by line, splitting long ones, and keeps its tail.
func (p *program) read(output io.Reader, echo func(line string)) {
	defer close(p.drained)
	reader := bufio.NewReader(output)
	for {
		line, continues, err := reader.ReadLine()
		if err != nil {
			return
		}
		if !p.muted.Load() {
			echo(strings.ReplaceAll(plaintext.Block(string(line)), "\n", " "))
		}
		p.tail = append(p.tail, line...)
		if !continues {
			p.tail = append(p.tail, '\n')
		}
		p.tail = p.tail[max(0, len(p.tail)-tailBytes):]
	}
}

// end ends whatever is left of the program's group, and returns the tail of its output.
func (p *program) end() string {
	p.Terminate(exitGrace)
	p.awaitDrain()
	p.Kill()
	p.stopNetwork()
	p.muted.Store(true)
	p.awaitDrain()
	_ = p.output.Close() // A process that left the group may still hold the other end.
	<-p.drained
	return strings.TrimSpace(plaintext.Block(string(p.tail)))
}

func (p *program) awaitDrain() {
	select {
	case <-p.drained:
	case <-time.After(drainGrace):
	}
}
