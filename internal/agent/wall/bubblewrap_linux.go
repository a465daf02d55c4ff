package wall

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"github.com/andon/andon/internal/base/procgroup"
)

const canSubstitute = true

// rootKeeps is what root may still do inside the default wall. Mounting, tracing and opening files by handle are left out.
var rootKeeps = strings.Fields("CHOWN DAC_OVERRIDE FOWNER FSETID KILL NET_BIND_SERVICE NET_RAW SETFCAP SETGID SETUID SYS_CHROOT")

func findTool(bool) (string, error) {
	path, err := FindTrusted("bwrap")
	if err != nil {
		return "", errors.New("bubblewrap is not installed (`apt install bubblewrap`, or `dnf install bubblewrap`)")
	}
	return path, nil
}

func (w *Wall) start(cmd *exec.Cmd, paths Paths, ports []int) (*procgroup.Group, []net.Listener, error) {
	if !w.config.Contain {
		files, err := w.defaultLayout(cmd, paths)
		if err != nil {
			return nil, nil, err
		}
		group, err := w.startIn(cmd, files, func() {})
		return group, nil, err
	}

	scratch, err := os.MkdirTemp(w.config.Scratch, "files-")
	if err != nil {
		return nil, nil, err
	}
	cleanUp := func() { _ = RemoveAll(scratch) }
	handover, err := listenInside(cmd, ports)
	var files layout
	if err == nil {
		defer handover.close()
		files, err = w.containedLayout(cmd, paths, scratch)
	}
	if err == nil {
		err = cmp.Or(hideSockets(files), w.furnish(cmd, files, paths.Home.Furnish))
		cmd.Env = w.containedEnvironment(cmd)
	}
	var group *procgroup.Group
	if err == nil {
		group, err = w.startIn(cmd, files, cleanUp)
	}
	if err != nil {
		cleanUp()
		return nil, nil, err
	}
	return group, handover.receive(), nil
}

// startIn calls ended once every process inside has gone.
func (w *Wall) startIn(cmd *exec.Cmd, files layout, ended func()) (*procgroup.Group, error) {
	info, told, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = info.Close(), told.Close() }()
	w.enclose(cmd, files, "--info-fd", inherit(cmd, told))
	return procgroup.StartNamespace(cmd, func() int {
		_ = told.Close()
		var sandbox struct {
			FirstProcess int `json:"child-pid"`
		}
		_ = json.NewDecoder(info).Decode(&sandbox) // If bubblewrap fails, its output and its exit say so.
		return sandbox.FirstProcess
	}, ended)
}

// inherit hands a file on to cmd, and returns its number there.
func inherit(cmd *exec.Cmd, file *os.File) string {
	cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	return strconv.Itoa(unix.Stderr + len(cmd.ExtraFiles))
}

func (w *Wall) enclose(cmd *exec.Cmd, files layout, args ...string) {
	// A session of its own keeps the program from typing into the person's terminal.
	args = append(args, "--die-with-parent", "--new-session", "--unshare-pid", "--cap-drop", "ALL")
	switch {
	case w.config.Contain:
		args = append(args, "--unshare-user", "--unshare-net", "--unshare-ipc", "--unshare-cgroup-try")
	case os.Geteuid() == 0:
		for _, capability := range rootKeeps {
			args = append(args, "--cap-add", "CAP_"+capability)
		}
	}
	var seal []string // A hidden folder becomes read-only once all that is shown within it has its place.
	for _, path := range files.needed() {
		switch own := files[path]; {
		case path == root && own.access == hidden:
			args, seal = append(args, "--dev", "/dev", "--proc", "/proc"), append(seal, "--remount-ro", root)
		case path == root:
			args = append(args, "--dev-bind", root, root, "--proc", "/proc")
		case own.access == linked:
			args = append(args, "--symlink", own.source, path)
		case own.access == readOnly:
			args = append(args, "--ro-bind", cmp.Or(own.source, path), path)
		case own.access == writable:
			args = append(args, "--bind", cmp.Or(own.source, path), path)
		case own.isFile:
			args = append(args, "--ro-bind", os.DevNull, path)
		default:
			args, seal = append(args, "--tmpfs", path), append(seal, "--remount-ro", path)
		}
	}
	if workspace, err := workspaceOf(cmd); err == nil && w.config.Contain {
		seal = append(seal, "--chdir", workspace)
	}
	prepend(cmd, w.tool, append(append(args, seal...), "--")...)
}

// hideSockets hides those that listen in a read-only folder, since connecting is not writing.
func hideSockets(files layout) error {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return err
	}
	sockets, err := proc.NetUNIX()
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, socket := range sockets.Rows {
		if !filepath.IsAbs(socket.Path) || seen[socket.Path] {
			continue
		}
		seen[socket.Path] = true
		resolved, _ := filepath.EvalSymlinks(socket.Path)
		_, isAskedFor := files[resolved]
		if info, err := os.Stat(resolved); err == nil && info.Mode().Type() == fs.ModeSocket && !isAskedFor && files.accessAt(resolved) == readOnly {
			files.set(resolved, hidden)
		}
	}
	return nil
}
