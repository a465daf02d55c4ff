package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/andon/andon/internal/agent/wall"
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
	// EnvHooked is set for an agent that the worker has given the hook, so that any other of Andon's stays silent.
	EnvHooked = "ANDON_HOOKED"
)

const (
	// exitGrace is how long a program has between being asked to exit and being killed.
	exitGrace = 3 * time.Second
	// drainGrace is the same for what a program leaves behind, holding its output open.
	drainGrace = time.Second
	// readBytes is the most of one line that is read at once.
	readBytes = 64 << 10
)

// command is what a run starts in its workspace. It reads the run's input file.
type command struct {
	path      string
	arguments []string
	// environ is added to the worker's.
	environ []string
	paths   wall.Paths
	// translate returns what turns its standard output into text for a person. It may be nil.
	translate func(text io.Writer) io.WriteCloser
}

// ending is how a program exited, and what is kept of its output.
type ending struct {
	exit   error
	output string
	// advice is about what it met of the wall.
	advice string
}

// program is a running command and the reader of its output.
type program struct {
	*procgroup.Group
	output      *os.File
	stopNetwork func()
	// translated is closed once all of a command's standard output has been.
	translated chan struct{}
	drained    chan struct{}
	// muted stops the echo, so that a slow terminal cannot cost a run the end of its output.
	muted atomic.Bool
}

// runProgram runs a command to its end, keeping the lease meanwhile. No process of its group is left when it returns.
func (j *job) runProgram(ctx context.Context, c command) (ending, error) {
	if err := ctx.Err(); err != nil {
		return ending{}, err
	}
	began := j.log.end()
	program, err := j.start(c)
	if err != nil {
		return ending{}, fmt.Errorf("the worker could not start its program: %w", err)
	}
	j.started = true
	err = j.keepLease(ctx, program.Exited())
	program.end()
	ended := ending{exit: program.Wait(), output: j.log.since(began), advice: j.advice.latest()}
	if err == nil && ended.exit != nil {
		err = ctx.Err() // The signal that stops the worker may have reached the program first.
	}
	return ended, err
}

func (j *job) start(c command) (*program, error) {
	input, err := os.Open(j.inputFile())
	if err != nil {
		return nil, err
	}
	defer func() { _ = input.Close() }()
	output, sink, err := os.Pipe()
	if err != nil {
		return nil, err
	}

	cmd := exec.Command(c.path, c.arguments...) //nolint:noctx // It is ended through its group.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, sink, sink
	var translator io.WriteCloser
	if c.translate != nil {
		translator = c.translate(sink)
		cmd.Stdout = io.MultiWriter(&j.log, translator) // A model that thinks sends events that give no text, and is not silent.
	}
	cmd.Dir = j.workspace
	cmd.Env = append(slices.Concat(j.Environ, c.environ),
		"PWD="+j.workspace,
		EnvServer+"="+j.ServerURL,
		EnvRunID+"="+j.run.ID,
		EnvRunTokenFile+"="+j.tokenFile(),
		EnvResult+"="+j.resultFile(),
	)
	cmd.Env = j.withBase(cmd.Env)
	if j.Wall.Contains() {
		cmd.Env = throughProxy(cmd.Env)
	}
	j.advice.on, j.advice.log = j.Wall.Adviser(cmd, c.paths), func(text string) { j.notef("%s", j.secrets.Text(text)) }
	group, listeners, err := j.Wall.StartListening(cmd, c.paths, j.ports()...)
	if err != nil {
		_, _ = output.Close(), sink.Close()
		return nil, err
	}
	p := &program{Group: group, output: output, stopNetwork: j.serveNetwork(listeners), translated: make(chan struct{}), drained: make(chan struct{})}
	go func() {
		defer close(p.translated)
		if translator != nil {
			<-group.Exited()
			_ = translator.Close() // It writes only to the sink.
		}
		_ = sink.Close()
	}()
	go p.read(masked(io.TeeReader(output, &j.log), j.secrets), func(line string) {
		j.advice.read(j.record(line, !p.muted.Load()))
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

// read passes the output on line by line, splitting long ones.
func (p *program) read(output io.Reader, take func(line string)) {
	defer close(p.drained)
	reader := bufio.NewReaderSize(output, readBytes)
	for {
		line, _, err := reader.ReadLine()
		if err != nil {
			return
		}
		take(string(line))
	}
}

// end ends whatever is left of the program's group, and reads the rest of its output.
func (p *program) end() {
	p.Terminate(exitGrace)
	p.awaitDrain()
	p.Kill()
	p.stopNetwork()
	p.muted.Store(true)
	p.awaitDrain()
	_ = p.output.Close() // A process that left the group may still hold the other end.
	<-p.drained
	<-p.translated
}

func (p *program) awaitDrain() {
	select {
	case <-p.drained:
	case <-time.After(drainGrace):
	}
}
