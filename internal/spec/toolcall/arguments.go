package toolcall

import (
	"regexp"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/spec/shell"
)

// IsShell reports whether a tool runs the Bash text in its argument "command".
func IsShell(tool string) bool { return tool == "Bash" || tool == "run_shell_command" }

// Folder returns where a call says that it works, from where the agent is. It may be empty.
func Folder(arguments gjson.Result) string {
	var dir string
	for _, folder := range textsAt(arguments, "workdir", "dir_path") {
		dir = shell.Join(dir, folder)
	}
	return dir
}

// Files returns those that the arguments of a tool name, if it is no shell.
func Files(tool string, arguments gjson.Result) []string {
	switch tool {
	case "apply_patch":
		return shell.PatchedFiles(arguments.Get("command").String())
	case "Glob", "glob":
		return []string{shell.Join(arguments.Get("path").String(), globRoot(arguments.Get("pattern").String()))}
	case "read_many_files":
		patterns := textsAt(arguments, "include", "paths")
		for i, pattern := range patterns {
			patterns[i] = globRoot(pattern)
		}
		return patterns
	default:
		return textsAt(arguments, "file_path", "notebook_path", "absolute_path", "path")
	}
}

// escapingGlob matches a glob that leads elsewhere than it does as a path, such as "{/etc,src}/*" or "**/../a".
var escapingGlob = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)[{,][/~]|[*{].*\.\.([/,}]|$)`) })

// globRoot returns a glob as the path under which its matches lie.
func globRoot(glob string) string {
	if escapingGlob().MatchString(glob) {
		return shell.Elsewhere
	}
	return glob
}

// textsAt returns the strings under some keys, alone or in lists. Any other value could mean anywhere.
func textsAt(arguments gjson.Result, keys ...string) []string {
	var texts []string
	for _, key := range keys {
		for _, value := range arguments.Get(key).Array() {
			if value.Type != gjson.String {
				texts = append(texts, shell.Elsewhere)
			} else if value.Str != "" {
				texts = append(texts, value.Str)
			}
		}
	}
	return texts
}
