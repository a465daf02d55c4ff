package wall

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/andon/andon/internal/base/secret"
)

// A contained program's home folder starts with copies of these, since programs rewrite them.
var (
	// toolSettings are left out if they hold a secret.
	toolSettings = strings.Fields(`.config/go/env .config/mise/config.toml .config/uv/uv.toml .tool-versions`)
	// agentFiles are the settings and sign-ins of coding agents. A variable may say that the person's are elsewhere.
	agentFiles = []struct{ folder, variable, names string }{
		{".claude", "CLAUDE_CONFIG_DIR", ".credentials.json CLAUDE.md settings.json"},
		{".codex", "CODEX_HOME", "AGENTS.md auth.json config.toml hooks.json"},
		{".gemini", "", "GEMINI.md google_accounts.json oauth_creds.json settings.json trustedFolders.json"},
	}
)

// homeOf returns where a contained program's home folder is: at the path of the person's own.
func homeOf(cmd *exec.Cmd) string {
	home, _ := filepath.EvalSymlinks(Lookup(cmd.Environ(), "HOME"))
	if !filepath.IsAbs(home) || home == root {
		return "/home/agent"
	}
	return home
}

// furnish makes the folders that a contained program writes to, and the files of its new home.
func (w *Wall) furnish(cmd *exec.Cmd, files layout, change func(map[string]string) error) error {
	for _, each := range files {
		if each.access == writable && each.source != "" {
			if err := os.MkdirAll(each.source, 0o700); err != nil {
				return err
			}
		}
	}
	home := files[homeOf(cmd)].source
	switch {
	case home == "" && change != nil:
		return errors.New("the program needs settings of its own, so the wall cannot show all of your home folder")
	case home == "":
		return nil // The person chose to show their own.
	}
	contents := w.filesAtHome(cmd, files)
	if change != nil {
		if err := change(contents); err != nil {
			return err
		}
	}
	for name, content := range contents {
		path := filepath.Join(home, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (w *Wall) filesAtHome(cmd *exec.Cmd, files layout) map[string]string {
	environ, home := cmd.Environ(), homeOf(cmd)
	contents := map[string]string{
		// A login shell, as Codex starts, resets the PATH and leaves it to this file to bring it back.
		".profile":   "export PATH='" + strings.ReplaceAll(Lookup(environ, "PATH"), "'", `'\''`) + "'\n",
		".gitconfig": string(w.identity),
	}
	read := func(path string) (content string, ok bool) {
		resolved, err := filepath.EvalSymlinks(path)
		if info, _ := os.Stat(resolved); err != nil || info == nil || !info.Mode().IsRegular() || files.isHiddenOnPurpose(resolved) || files.changeableLink(path) != "" {
			return "", false
		}
		bytes, err := os.ReadFile(resolved)
		return string(bytes), err == nil
	}
	for _, name := range toolSettings {
		if content, ok := read(filepath.Join(home, name)); ok && secret.NewLocal().Text(content) == content {
			contents[name] = content
		}
	}
	for _, agent := range agentFiles {
		for name := range strings.FieldsSeq(agent.names) {
			if content, ok := read(filepath.Join(cmp.Or(Lookup(environ, agent.variable), filepath.Join(home, agent.folder)), name)); ok {
				contents[filepath.Join(agent.folder, name)] = content
			}
		}
	}
	return contents
}
