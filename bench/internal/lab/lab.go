// Package lab runs what the benchmark measures, on loopback and in a temporary folder. It
// needs Linux, and never touches a service that is already running.
package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// The kinds of process whose processor time is told apart.
const (
	Client   = "client"
	Server   = "server"
	Postgres = "PostgreSQL"
	Redis    = "Redis"
)

// Lab owns processes, databases and files, until it is closed.
type Lab struct {
	// Dir is for files that go when the lab closes.
	Dir string

	parent    *Lab
	binary    string
	cluster   *cluster
	processes []*Process
	databases []*Database
	cleanups  []func() error
}

// Open makes a lab for one andon binary.
func Open(binary string) (*Lab, error) {
	binary, err := filepath.Abs(binary)
	if err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(binary); err != nil {
		return nil, fmt.Errorf(`%w; run "make build", or name a binary with -andon`, err)
	}
	return (&Lab{binary: binary}).Sub()
}

// Sub makes a lab that shares this one's PostgreSQL, and is closed before it.
func (l *Lab) Sub() (*Lab, error) {
	dir, err := os.MkdirTemp(l.Dir, "andon-bench-")
	if err != nil {
		return nil, err
	}
	sub := &Lab{Dir: dir, parent: l, binary: l.binary, cluster: l.cluster}
	sub.Defer(func() error { return os.RemoveAll(dir) })
	return sub, nil
}

// Defer has cleanup run when the lab closes, before those that were deferred earlier.
func (l *Lab) Defer(cleanup func() error) { l.cleanups = append(l.cleanups, cleanup) }

// Close ends and removes all that the lab made.
func (l *Lab) Close() (err error) {
	for _, cleanup := range slices.Backward(l.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}

// Output returns the start of what each of the lab's programs has printed.
func (l *Lab) Output() (text string) {
	for _, process := range l.processes {
		text += fmt.Sprintf("\n%s printed:\n%.3000s", filepath.Base(process.cmd.Path), process.output())
	}
	return text
}

// Build compiles one of this module's programs, and returns its path.
func (l *Lab) Build(ctx context.Context, name string) (string, error) {
	path := filepath.Join(l.Dir, name)
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", path, "./peers/"+name).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s, which needs the bench folder to be the current one: %w\n%s", name, err, out)
	}
	return path, nil
}

// CPU returns the processor time used so far by each kind of process. The client's includes
// the short-lived programs that it has run.
func (l *Lab) CPU() (map[string]time.Duration, error) {
	kinds := map[int]string{}
	for lab := l; lab != nil; lab = lab.parent {
		for _, process := range lab.processes {
			kinds[process.cmd.Process.Pid] = process.kind
		}
	}
	all, err := procfs.AllProcs()
	if err != nil {
		return nil, err
	}
	const tick = 10 * time.Millisecond // USER_HZ is 100 on every architecture that Go supports.
	used := map[string]time.Duration{}
	for _, proc := range all {
		stat, err := proc.Stat()
		if err != nil {
			continue // It has just ended.
		}
		for _, pid := range []int{stat.PID, stat.PPID} {
			if kind, ours := kinds[pid]; ours {
				used[kind] += tick * time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime)
			}
		}
	}
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			return nil, err
		}
		used[Client] += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return used, nil
}
