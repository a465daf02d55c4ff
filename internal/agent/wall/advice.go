package wall

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// AdvicePath is where a contained program's hook sends a tool's output, and gets the wall's advice.
const AdvicePath = "/wall/advice"

// The system refuses in the words of any other failure, so these are how tools pass its errors on.
var (
	readOnlyWords = strings.Split("read-only file system|erofs", "|")
	missingWords  = strings.Split("no such file|enoent|not found|cannot find|does not exist|directory nonexistent", "|")
	noNameWords   = strings.Split("could not resolve host|network is unreachable|enetunreach|eai_again|failure in name resolution|unknownhostexception", "|")
	noPortWords   = strings.Split("connection refused|econnrefused|couldn't connect to server", "|")

	// outsidePath finds a path that starts at the root or goes up, in quotes or up to a space.
	outsidePath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`['"‘]((?:\.\.)?/[^'"’]+)['"’]|(?:^|[\s\x60(=])((?:\.\.)?/[^\s'"\x60:,;()]+)`)
	})
)

// Adviser returns what reads a line of a program's output and, if the wall seems to have caused
// an error in it, says what to change. Call it before cmd is started.
func (w *Wall) Adviser(cmd *exec.Cmd, paths Paths) func(line string) (advice string) {
	unchanged := &exec.Cmd{Path: cmd.Path, Args: cmd.Args, Env: cmd.Env, Dir: cmd.Dir}
	files := sync.OnceValue(func() layout {
		files, _ := w.containedLayout(unchanged, paths, w.config.Scratch)
		return files
	})
	withheld := w.Withheld(cmd.Environ())
	return func(line string) string {
		lower := strings.ToLower(line)
		says := func(words []string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
		}
		switch named := slices.IndexFunc(withheld, func(name string) bool { return strings.Contains(line, name) }); {
		case w == nil:
		case named >= 0:
			return fmt.Sprintf("Andon's wall keeps the secret in $%s from this program. "+
				"If the work needs it, have a person start the worker with --pass-env %[1]s.", withheld[named])
		case !w.Contains() && says(readOnlyWords):
			return "Andon's wall keeps Andon's folders and the repository's own git folder from being written. " +
				"If the work needs another path to be writable, a person can start the worker with --write PATH."
		case !w.Contains():
		case says(readOnlyWords):
			return "Andon's wall lets this program write only to its workspace, /tmp and its own home folder. " +
				"Write there, or have a person start the worker with --write PATH."
		case says(noNameWords):
			return "Andon's wall leaves no network but the proxy in $HTTPS_PROXY. Use a tool that takes it, over HTTP or HTTPS and not SSH."
		case says(noPortWords):
			return "Inside Andon's wall, localhost has only the servers that this program started. " +
				"For one that runs outside, have a person start the worker with --local-port NUMBER."
		case says(missingWords):
			return adviceOnMissing(line, unchanged, files())
		}
		return ""
	}
}

func adviceOnMissing(line string, cmd *exec.Cmd, files layout) string {
	const maxPaths = 4
	home := homeOf(cmd)
	for _, match := range outsidePath().FindAllStringSubmatch(line, maxPaths) {
		named := filepath.Clean(match[1] + match[2])
		if !filepath.IsAbs(named) {
			named = filepath.Join(cmd.Dir, named)
		}
		if strings.HasPrefix(named, home+"/.") && files.entryAt(named) == files[home] {
			// Whether the person has this file is not the program's to learn, and it may be a credential.
			return "Andon's wall gives this program a home folder of its own, without the person's settings and credentials. " +
				"If a tool needs a file from there that holds no secret, have a person start the worker with --read PATH."
		}
		path, err := filepath.EvalSymlinks(named)
		if err != nil { // It may be a new file, in a folder that is not shown.
			path, err = filepath.EvalSymlinks(filepath.Dir(named))
		}
		if err != nil || files.accessAt(path) != hidden || files.isHiddenOnPurpose(path) || Within(path, "/proc") || Within(path, "/dev") {
			continue
		}
		// A folder that leads to something that is shown is there inside.
		isThere := slices.ContainsFunc(files.paths(), func(shown string) bool { return Within(shown, path) })
		if !isThere {
			return fmt.Sprintf("Andon's wall does not show %s. If the work needs it, have a person start the worker with --read or --write and that path.", path)
		}
	}
	return ""
}
