package shell

import (
	"slices"
	"strings"
)

var (
	installers = []string{"npm|pnpm|yarn|bun install|i|ci|add", "pip|*/bin/pip* install", "uv pip install"}
	// declared matches, word by word, the arguments of an install that takes only what the project's files list.
	declared = pattern(`^( (-q+|-v+|--(quiet|silent|no-audit|no-fund|ignore-scripts|legacy-peer-deps|offline|prefer-offline|` +
		`(no-)?frozen-lockfile|immutable|no-deps|no-build-isolation|no-cache-dir)|` +
		`(-e )?\.(/[\w./-]*)?(\[[\w,-]+\])?|-r [\w./-]*requirements[\w./-]*\.txt))*$`)
	remoteModule = pattern(`^(https?|npm|jsr):`)

	steeringVariable = pattern(`^(CDPATH|HOME|SHELL|ENV|BASH\w*|\w*OPTS|PS4|PAGER|EDITOR|PATH|NODE_OPTIONS|GOFLAGS)$|` +
		`^(LD|DYLD|GIT|GH|XDG|DOCKER|PIP)_|(?i:^npm_config_|_proxy$|_index_url$)`)
	// harmlessSetting matches those that only keep a program from waiting for a person, and a longer PATH.
	harmlessSetting = pattern(`^((GIT_|GIT_SEQUENCE_)?EDITOR=(true|:)|(GIT_|GH_)?PAGER=(cat)?|` +
		`(GIT_TERMINAL_PROMPT|GIT_MERGE_AUTOEDIT|PIP_NO_INPUT|npm_config_yes)=\w+|PATH=(/[^:]*/bin:)*\$PATH(:/[^:]*/bin)*)$`)
)

// installsMore reports whether a command installs anything but the project's declared dependencies, or
// installs them from or to an unusual place.
func installsMore(c Command) bool {
	if c.Name == "deno" && !c.Is("deno task") {
		return slices.ContainsFunc(c.Args, remoteModule().MatchString)
	}
	if !slices.ContainsFunc(installers, c.Is) {
		return false
	}
	rest := c.Args[1:]
	if c.Name == "uv" {
		rest = rest[1:]
	}
	return !declared().MatchString(strings.Join(append([]string{""}, rest...), " "))
}

func (a Assignment) hazard() Hazard {
	switch {
	case a.Name == "HUSKY" || a.Name == "SKIP" || a.Name == "LEFTHOOK":
		return SkipsHooks
	case steeringVariable().MatchString(a.Name) && !harmlessSetting().MatchString(a.Name+"="+a.Value):
		return Steers
	}
	return ""
}
