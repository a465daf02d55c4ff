package procgroup

import (
	"errors"
	"os/exec"

	"golang.org/x/sys/unix"
)

// StartNamespace starts a cmd that runs the real program in a process namespace of its own.
// firstProcess returns the ID of that namespace's first process, which leads the real program's
// group, or 0 if there is none. The group exits only once the namespace is empty and ended has returned.
func StartNamespace(cmd *exec.Cmd, firstProcess func() int, ended func()) (*Group, error) {
	return start(cmd, func(group *Group) func() {
		group.inner = firstProcess()
		first, err := unix.PidfdOpen(group.inner, 0)
		if err != nil {
			return ended // It has gone already.
		}
		return func() {
			// It may not yet have asked to die with its parent. The kernel ends all the others before it.
			_ = unix.PidfdSendSignal(first, unix.SIGKILL, nil, 0)
			for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
				_, err = unix.Poll([]unix.PollFd{{Fd: int32(first), Events: unix.POLLIN}}, -1)
			}
			// In a container with no init, the orphan is ours to collect.
			_ = unix.Waitid(unix.P_PIDFD, first, new(unix.Siginfo), unix.WEXITED|unix.WNOHANG, nil)
			_ = unix.Close(first)
			ended()
		}
	})
}
