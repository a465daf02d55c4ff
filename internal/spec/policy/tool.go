package policy

import (
	"regexp"
	"strings"
	"sync"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/spec/shell"
)

// paths lists the files that a call of a coding agent's tool may use, taken from the folder
// that the agent was seen to be in.
func (e *evaluator) paths(proposal Proposal, in Situation) ref.Val {
	arguments := gjson.ParseBytes(proposal.Arguments)
	var dir string
	for _, folder := range textsAt(arguments, "workdir", "dir_path") {
		dir = shell.Join(dir, folder)
	}
	files, err := e.filesOf(proposal.Action, arguments)
	if err != nil {
		return types.WrapErr(err)
	}
	if len(files) == 0 {
		files = []string{"."}
	}
	cwd := gjson.GetBytes(in.Observation, "data.cwd").String()
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = shell.Join(cwd, shell.Join(dir, file))
	}
	return types.NewStringList(types.DefaultTypeAdapter, paths)
}

func (e *evaluator) filesOf(tool string, arguments gjson.Result) ([]string, error) {
	switch tool {
	case "Bash", "run_shell_command":
		command, err := e.parse(arguments.Get("command").String())
		return command.script.Paths, err
	case "apply_patch":
		return patchedFiles(arguments.Get("command").String()), nil
	case "Glob", "glob":
		return []string{shell.Join(arguments.Get("path").String(), globRoot(arguments.Get("pattern").String()))}, nil
	case "read_many_files":
		patterns := textsAt(arguments, "include", "paths")
		for i, pattern := range patterns {
			patterns[i] = globRoot(pattern)
		}
		return patterns, nil
	default:
		return textsAt(arguments, "file_path", "notebook_path", "absolute_path", "path"), nil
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

// patchedFiles returns the files in the headers of a Codex patch, such as "*** Update File: a.go".
func patchedFiles(patch string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		if header, file, found := strings.Cut(strings.TrimSpace(line), ":"); found && strings.HasPrefix(header, "***") {
			files = append(files, strings.TrimSpace(file))
		}
	}
	if len(files) == 0 {
		return []string{shell.Elsewhere}
	}
	return files
}
