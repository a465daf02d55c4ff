package shell

import "strings"

// diffHeader matches the line of a unified diff that names a file.
var diffHeader = pattern(`(?m)^(?:---|\+\+\+|rename (?:from|to)|copy to) "?(?:[ab]/)?([^\t\n"]+)`)

// PatchedFiles returns the files in the headers of a Codex patch, such as "*** Update File: a.go".
// If there are none, they may be anywhere.
func PatchedFiles(patch string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		if header, file, found := strings.Cut(strings.TrimSpace(line), ":"); found && strings.HasPrefix(header, "***") {
			files = append(files, strings.TrimSpace(file))
		}
	}
	if len(files) == 0 {
		return []string{Elsewhere}
	}
	return files
}

// usePatched notes the files that are named by a patch within the text. A diff that is in a file is
// not seen, and is trusted as a commit that is merged is.
func (f *follower) usePatched(u usage, s state, input string) {
	var files []string
	switch u.key {
	case "apply_patch":
		files = PatchedFiles(lines(append([]string{input}, u.Args...)...))
	case "patch", "git apply":
		for _, header := range diffHeader().FindAllStringSubmatch(f.codeOf(u, input), -1) {
			files = append(files, header[1])
		}
	}
	for _, file := range files {
		if !isStream(file) && f.afford(1) {
			f.use(s, file, Changes)
		}
	}
}
