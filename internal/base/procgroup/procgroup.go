// Package procgroup runs a program together with its descendants, so that all can be ended.
package procgroup

import (
	"os/exec"
	"runtime"
	"time"
)

// Group is a running program, which leads a process group of its own. On Linux the
// program is killed if this process dies.
type Group struct {
	pid int
	// inner is the group of the real program, if the one that was started only sets it up.
	inner  int
	exited chan struct{}
	err    error
}

// Start starts cmd. The caller must not wait for cmd itself.
func Start(cmd *exec.Cmd) (*Group, error) {
	return start(cmd, func(*Group) func() { return func() {} })
}

// start calls began once the program has started, and what that returns once it has exited.
func start(cmd *exec.Cmd, began func(*Group) (ended func())) (*Group, error) {
	cmd.SysProcAttr = attributes()
	group := &Group{exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux kills the program when the thread that started it ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		group.pid = cmd.Process.Pid
		ended := began(group)
		started <- nil
		group.err = cmd.Wait()
		ended()
		close(group.exited)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return group, nil
}

// Exited is closed once the program has exited. Its descendants may live on.
func (g *Group) Exited() <-chan struct{} { return g.exited }

func (g *Group) hasExited() bool {
	select {
	case <-g.exited:
		return true
	default:
		return false
	}
}

// Wait returns how the program exited, as [exec.Cmd.Wait] does.
func (g *Group) Wait() error {
	<-g.exited
	return g.err
}

// Terminate asks the whole group to exit, and kills it if the program outlasts grace.
// It returns once the program has exited.
func (g *Group) Terminate(grace time.Duration) {
	g.terminate()
	select {
	case <-g.exited:
	case <-time.After(grace):
		g.Kill()
	}
}

// Kill ends the whole group at once. It returns once the program has exited.
func (g *Group) Kill() {
	g.kill()
	<-g.exited
}
