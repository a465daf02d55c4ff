// Package wall starts programs where they cannot reach what would let them go round the gate.
//
// The default wall hides Andon's own folders and every other process, and leaves all else as it is.
// A wall that contains starts from nothing, and shows a program only what it needs (contained.go).
// Linux has both, through bubblewrap. macOS has the first, through sandbox-exec.
package wall

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/procgroup"
)

// Paths say what a program may do with files, beyond what its wall decides. A deeper path wins
// over those above it, and one that does not exist is passed over.
type Paths struct {
	// Read is read-only inside.
	Read, Write, Hide []string
	// Substitute shows, at each of its keys, the file that is its value. The program cannot change or remove that.
	Substitute map[string]string
	// Home holds only for a contained program.
	Home Home
}

// Home changes a contained program's home folder. Either field may be left out.
type Home struct {
	// Dir is an empty folder that stands in for it, and that the caller removes.
	Dir string
	// Furnish changes the files that it starts with, which are by their names below it.
	Furnish func(files map[string]string) error
}

// Config describes a wall.
type Config struct {
	// Private lists Andon's own folders. It is asked for each program, since a server may start at any time.
	Private func() []string
	// Scratch is a folder that is hidden too, and holds what is kept for the time of one program.
	Scratch string
	// Paths hold for every program.
	Paths Paths

	Contain bool
	// Caches is where contained programs keep what they download and build.
	Caches string
	// Pass names secret variables that contained programs get all the same.
	Pass []string
}

// Wall starts programs. A nil Wall starts them with nothing in their way.
type Wall struct {
	config Config
	// tool is the system's program that raises the wall.
	tool string
	// identity is the person's name and address, as a git configuration.
	identity []byte
	// ssh is substituted inside the default wall.
	ssh map[string]string
}

// UnavailableError says that this system can raise no wall, whatever it is asked to hide.
type UnavailableError struct{ error }

// Raise returns a wall once a program inside it has failed to read a hidden file.
func Raise(ctx context.Context, config Config) (*Wall, error) {
	tool, err := findTool(config.Contain)
	if err != nil {
		return nil, UnavailableError{err}
	}
	w := &Wall{config: config, tool: tool}
	if config.Contain {
		w.identity = gitIdentity(ctx)
	} else if w.ssh, err = w.ownSSHSettings(); err != nil {
		return nil, err
	}
	if err := w.probe(ctx); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Wall) probe(ctx context.Context) error {
	folder, err := os.MkdirTemp(w.config.Scratch, "probe-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(folder) }()
	workspace := folder + "-workspace"
	if err := os.Mkdir(workspace, 0o700); err != nil {
		return err
	}
	defer func() { _ = os.Remove(workspace) }()
	var said bytes.Buffer
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", `if test -r "$HIDDEN"; then echo "a hidden folder can be read"; exit 1; fi`)
	cmd.Env = []string{"HIDDEN=" + folder, "HOME=" + os.Getenv("HOME")}
	cmd.Stdout, cmd.Stderr, cmd.Dir = &said, &said, workspace
	group, err := w.Start(cmd, Paths{})
	if err != nil {
		return err
	}
	if err := group.Wait(); err != nil {
		return UnavailableError{fmt.Errorf("%s does not work here: %s", filepath.Base(w.tool), cmp.Or(strings.TrimSpace(said.String()), err.Error()))}
	}
	return nil
}

// Contains reports whether programs are contained.
func (w *Wall) Contains() bool { return w != nil && w.config.Contain }

// Substitutes reports whether [Paths.Substitute] takes effect.
func (w *Wall) Substitutes() bool { return w != nil && canSubstitute }

// Start starts cmd inside the wall, with cmd.Dir as its workspace. A contained program has no network.
func (w *Wall) Start(cmd *exec.Cmd, paths Paths) (*procgroup.Group, error) {
	group, _, err := w.StartListening(cmd, paths)
	return group, err
}

// StartListening also returns a listener for each of the ports on a contained program's own loopback,
// which are its only ways out. If the program fails to start, it returns none, and the output says why.
func (w *Wall) StartListening(cmd *exec.Cmd, paths Paths, ports ...int) (*procgroup.Group, []net.Listener, error) {
	if w == nil || cmd.Err != nil {
		group, err := procgroup.Start(cmd)
		return group, nil, err
	}
	return w.start(cmd, paths, ports)
}

// Check returns the error for which no program could start in cmd's folder, if there is one.
func (w *Wall) Check(cmd *exec.Cmd) (err error) {
	if w.Contains() {
		_, err = w.containedLayout(cmd, Paths{}, w.config.Scratch)
	} else if w != nil {
		_, err = w.defaultLayout(cmd, Paths{})
	}
	return err
}

// Enclose changes cmd so that it starts inside a wall that does not contain, for a caller that must start it by itself.
func (w *Wall) Enclose(cmd *exec.Cmd) error {
	if w == nil {
		return nil
	}
	files, err := w.defaultLayout(cmd, Paths{})
	if err == nil {
		w.enclose(cmd, files)
	}
	return err
}

// defaultLayout is everything as it is, but for Andon's folders and the paths that are given.
func (w *Wall) defaultLayout(cmd *exec.Cmd, paths Paths) (layout, error) {
	files := layout{root: {access: writable}}
	workspace, err := workspaceOf(cmd)
	if err != nil {
		return nil, err
	}
	return files, cmp.Or(files.apply(Paths{Substitute: w.ssh}, paths, w.config.Paths), w.hidePrivate(files, workspace))
}

func (w *Wall) private() []string { return append(slices.Clone(w.config.Private()), w.config.Scratch) }

// hidePrivate comes last, so that no other entry for the same path undoes it.
func (w *Wall) hidePrivate(files layout, workspace string) error {
	for _, folder := range w.private() {
		resolved, _ := filepath.EvalSymlinks(folder)
		if resolved == workspace {
			return fmt.Errorf("%s is Andon's data folder, which programs may not see; work in another folder", workspace)
		}
		for _, path := range slices.Concat(w.config.Paths.Read, w.config.Paths.Write) {
			if shown, _ := filepath.EvalSymlinks(path); resolved != "" && Within(shown, resolved) {
				return fmt.Errorf("the wall will not show %s, which is in Andon's own folder", path)
			}
		}
		files.set(folder, hidden)
	}
	for _, path := range slices.Concat(w.private(), w.config.Paths.Hide) {
		if link := files.changeableLink(path); link != "" {
			return fmt.Errorf("%s cannot be kept hidden, since a program could replace the link %s; use the real folder, or a bind mount", path, link)
		}
	}
	for _, path := range slices.Concat(w.private(), w.config.Paths.Hide, w.config.Paths.Read) {
		files.pin(path)
	}
	if files.accessAt(workspace) == hidden {
		files.set(workspace, writable)
	}
	return nil
}

func workspaceOf(cmd *exec.Cmd) (string, error) {
	dir, err := filepath.Abs(cmd.Dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// prepend has cmd start a program that in turn starts what cmd did.
func prepend(cmd *exec.Cmd, program string, args ...string) {
	cmd.Args = slices.Concat([]string{program}, args, []string{cmd.Path}, cmd.Args[1:])
	cmd.Path = program
}
