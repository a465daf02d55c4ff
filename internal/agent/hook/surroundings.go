package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/andon/andon/internal/spec/toolcall"
)

// maxWildFolders bounds how many levels of folders are listed for one glob.
const maxWildFolders = 3

// surroundings is what rules need to know of this machine to judge a call, since the server cannot look.
func (e event) surroundings() json.RawMessage {
	home, _ := os.UserHomeDir() // Without one, no path is known to be at home.
	seen := toolcall.Seen{Dir: e.Dir, Home: home, Temp: filepath.Clean(os.TempDir()), ClaudeDir: os.Getenv("CLAUDE_CONFIG_DIR")}
	data, _ := json.Marshal(seen.Look(e.Tool, e.Input, localFiles{})) // Strings always encode.
	return data
}

type localFiles struct{}

func (localFiles) Exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

func (localFiles) Links(glob string) map[string]string {
	files := []string{glob}
	if toolcall.IsGlob(glob) && strings.Count(glob, "*/") < maxWildFolders {
		matches, _ := filepath.Glob(glob) // A malformed glob is only a name.
		files = append(files, matches...)
	}
	links := map[string]string{}
	for _, file := range files {
		// A shell's wildcard passes over hidden files.
		if strings.HasPrefix(filepath.Base(file), ".") && !strings.HasPrefix(filepath.Base(glob), ".") {
			continue
		}
		if target, err := os.Readlink(file); err == nil {
			links[file] = target
		}
	}
	return links
}
