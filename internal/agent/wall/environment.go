package wall

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/secret"
)

var (
	// providerKeys are the secrets without which a coding agent cannot ask its model.
	providerKeys = strings.Fields(`ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN
		CODEX_API_KEY OPENAI_API_KEY GEMINI_API_KEY GOOGLE_API_KEY`)
	// outsidePlaces name folders and sockets that are not there inside. Without them, tools use the home folder.
	outsidePlaces = strings.Fields(`CARGO_HOME CARGO_TARGET_DIR CLAUDE_CONFIG_DIR CODEX_HOME GOBIN GOTMPDIR GRADLE_USER_HOME NPM_CONFIG_CACHE
		PIP_CACHE_DIR UV_CACHE_DIR YARN_CACHE_FOLDER XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR XDG_STATE_HOME TEMP TMP
		DBUS_SESSION_BUS_ADDRESS DISPLAY DOCKER_HOST SSH_AUTH_SOCK TMUX WAYLAND_DISPLAY`)
)

// Withheld names the variables of an environment that programs do not get, because they hold secrets.
func (w *Wall) Withheld(environ []string) (names []string) {
	for _, variable := range environ {
		name, _, _ := strings.Cut(variable, "=")
		if w.Contains() && !slices.Contains(providerKeys, name) && !slices.Contains(w.config.Pass, name) && secret.InVariable(variable) {
			names = append(names, name)
		}
	}
	return names
}

func (w *Wall) containedEnvironment(cmd *exec.Cmd) []string {
	environ, home := cmd.Environ(), homeOf(cmd)
	withheld := w.Withheld(environ)
	environ = slices.DeleteFunc(environ, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(withheld, name) || slices.Contains(outsidePlaces, strings.ToUpper(name))
	})
	// Go may have these in a file, too.
	goPath := filepath.Join(home, ".cache", "go")
	return append(environ, "HOME="+home, "TMPDIR=/tmp", "PNPM_HOME="+filepath.Join(home, ".cache", "pnpm"),
		"GOPATH="+goPath, "GOMODCACHE="+filepath.Join(goPath, "pkg", "mod"), "GOCACHE="+filepath.Join(home, ".cache", "go-build"))
}

// Lookup returns a variable's last value, which is the one that a program gets.
func Lookup(environ []string, name string) string {
	for _, variable := range slices.Backward(environ) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// gitIdentity takes nothing else from the person's configuration, which may hold tokens and ask for signing keys.
func gitIdentity(ctx context.Context) []byte {
	config := []byte("[user]\n")
	git, _ := FindTrusted("git") // With none, there is no identity to take.
	for _, key := range []string{"name", "email"} {
		if value, err := exec.CommandContext(ctx, git, "config", "--global", "--includes", "user."+key).Output(); err == nil {
			quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ").Replace(strings.TrimSpace(string(value)))
			config = fmt.Appendf(config, "\t%s = \"%s\"\n", key, quoted)
		}
	}
	return config
}
