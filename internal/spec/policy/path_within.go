package policy

import (
	"path"
	"strings"
)

// within reports whether file is dir or lies under it. A relative file is taken from dir.
// Nothing is within an empty dir, and a path that starts with "~" is within nothing.
// Paths are judged as text, so links and mounts are not followed.
//
// A file is not within dir either if the way down to it may lead through one of the names
// except, in any letter case or as a glob.
func within(file, dir string, except ...string) bool {
	file = resolve(file, dir)
	if !isPlace(file) || !isPlace(dir) {
		return false
	}
	if hasDrive(dir) {
		file, dir = slashed(file), slashed(dir)
	}
	file, dir = path.Clean(file), path.Clean(dir)
	if file == dir {
		return true
	}
	rest, under := file, !path.IsAbs(file)
	if dir != "." {
		rest, under = strings.CutPrefix(file, strings.TrimSuffix(dir, "/")+"/")
	}
	// A relative dir such as ".." is a prefix of what lies above it, too.
	return under && rest != ".." && !strings.HasPrefix(rest, "../") && !leadsThrough(rest, except)
}

func leadsThrough(file string, names []string) bool {
	for segment := range strings.SplitSeq(strings.ToLower(file), "/") {
		// Shells differ over brackets, so from the first one on anything matches.
		if before, _, found := strings.Cut(segment, "["); found {
			segment = before + "*"
		}
		for _, name := range names {
			hidden := strings.HasPrefix(name, ".") && !strings.HasPrefix(segment, ".")
			if matches, _ := path.Match(segment, strings.ToLower(name)); matches && !hidden {
				return true
			}
		}
	}
	return false
}

// resolve takes a relative file from base. It returns "", which is within nothing, if the
// text does not say where that leads.
func resolve(file, base string) string {
	if hasDrive(base) {
		// There a backslash separates too, and a colon names another drive or a stream.
		switch file = slashed(file); {
		case hasDrive(file):
			return file
		case strings.Contains(file, ":"):
			return ""
		}
	}
	switch {
	case !isPlace(file):
		return ""
	case path.IsAbs(file):
		return file
	case !isPlace(base):
		return ""
	}
	return base + "/" + file
}

func isPlace(text string) bool {
	return text != "" && text[0] != '~' && !strings.Contains(text, "\x00")
}

// hasDrive reports whether a path starts as an absolute one on Windows does.
func hasDrive(text string) bool {
	return len(text) >= 3 && text[0] != '/' && text[1] == ':' && (text[2] == '/' || text[2] == '\\')
}

func slashed(text string) string { return strings.ReplaceAll(text, `\`, "/") }
