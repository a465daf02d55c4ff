package wall

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A contained program has a network of its own, which no process outside can enter. So this
// program starts first inside, opens the ports, sends their sockets out and becomes the real one.

// insideArgument starts the arguments of that first step: FD PORT,... PROGRAM ARG...
const insideArgument = "--inside-the-wall"

// handover is the pair of sockets over which the listeners come.
type handover struct {
	ours, theirs *os.File
	ports        int
}

func listenInside(cmd *exec.Cmd, ports []int) (*handover, error) {
	if len(ports) == 0 {
		return &handover{}, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	h := &handover{ours: os.NewFile(uintptr(pair[0]), "outside"), theirs: os.NewFile(uintptr(pair[1]), "inside"), ports: len(ports)}
	numbers := make([]string, len(ports))
	for i, port := range ports {
		numbers[i] = strconv.Itoa(port)
	}
	prepend(cmd, self, insideArgument, inherit(cmd, h.theirs), strings.Join(numbers, ","))
	return h, nil
}

func (h *handover) close() { _, _ = h.ours.Close(), h.theirs.Close() }

// receive returns no listeners if the first step failed.
func (h *handover) receive() (listeners []net.Listener) {
	if h.ports == 0 {
		return nil
	}
	_ = h.theirs.Close()
	control := make([]byte, unix.CmsgSpace(4*h.ports))
	var size int
	for err := error(unix.EINTR); err == unix.EINTR; { //nolint:errorlint // It is a bare errno.
		_, size, _, _, err = unix.Recvmsg(int(h.ours.Fd()), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if len(messages) == 0 {
		return nil
	}
	descriptors, _ := unix.ParseUnixRights(&messages[0])
	for _, descriptor := range descriptors {
		file := os.NewFile(uintptr(descriptor), "listener")
		if listener, err := net.FileListener(file); err == nil {
			listeners = append(listeners, listener)
		}
		_ = file.Close()
	}
	return listeners
}

// Main must be the first call of a program that uses [Wall.StartListening]. Inside a wall it does not return.
func Main() {
	const programAt = 4
	if len(os.Args) <= programAt || os.Args[1] != insideArgument {
		return
	}
	err := sendListeners(os.Args[2], strings.Split(os.Args[3], ","))
	if err == nil {
		// The session's keyring can hold tickets. A thread leaves it alone, and a system may have none.
		runtime.LockOSThread()
		_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)
		err = unix.Exec(os.Args[programAt], os.Args[programAt:], os.Environ())
	}
	fmt.Fprintf(os.Stderr, "andon: cannot start %s inside the wall: %v\n", os.Args[programAt], err)
	os.Exit(1)
}

func sendListeners(descriptor string, ports []string) error {
	outside, err := strconv.Atoi(descriptor)
	if err != nil {
		return err
	}
	sockets := make([]int, len(ports))
	for i, text := range ports {
		port, err := strconv.Atoi(text)
		if err == nil {
			sockets[i], err = listenOnLoopback(port)
		}
		if err != nil {
			return fmt.Errorf("listen on port %s: %w", text, err)
		}
	}
	unix.CloseOnExec(outside)
	return unix.Sendmsg(outside, []byte{0}, unix.UnixRights(sockets...), nil, 0)
}

func listenOnLoopback(port int) (socket int, err error) {
	if socket, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err != nil {
		return 0, err
	}
	if err := unix.Bind(socket, &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		return 0, err
	}
	return socket, unix.Listen(socket, unix.SOMAXCONN)
}
