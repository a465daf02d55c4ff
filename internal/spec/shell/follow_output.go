package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// printsWord are the commands that print a plain word or a list of them, none of them an option.
var printsWord = []string{
	"whoami|uname|hostname $", "uname -s|-m|-r $", "git merge-base|describe|write-tree", "git branch --show-current $",
	"git rev-parse HEAD*|--short*|--abbrev-ref|--verify|origin/*|main|master", "git rev-list",
	"git log -1 --format=%H|--format=%h $",
}

// plainDate matches a format of date whose result has no slash or space.
var plainDate = pattern(`^\+([\w:.-]|%[YymdHMSsFTNzj])+$`)

// lines joins the outputs of several commands.
func lines(outputs ...string) string {
	return strings.Join(slices.DeleteFunc(outputs, func(output string) bool { return output == "" }), "\n")
}

// output returns a stand-in for what a command prints, given one for what it reads.
func (f *follower) output(u usage, s state, input string) string {
	switch {
	case u.Is("cd|true|false|test|[|mkdir"):
		return ""
	case u.Is("nproc") || u.Is("id -u|-g $") || u.Is("date +%s $") || u.Is("seq") && !u.has("-f -s --format --separator"):
		return anyNumber
	case u.Is("tr -d") && input == anyNumber:
		return input
	case u.Is("wc") && len(u.operands) == 0 || u.Is("grep") && u.has("-c") && len(u.operands) <= 1 || u.Is("git rev-list --count"):
		return anyNumber
	case slices.ContainsFunc(printsWord, u.Is) || u.Name == "date" && len(u.Args) > 0 && plainDate().MatchString(u.Args[len(u.Args)-1]):
		return anyWord
	case u.Is("pwd"):
		return s.dir()
	case u.Is("git rev-parse --show-toplevel $"):
		return f.repository(s.dir())
	case u.Is("mktemp $") || u.Is("mktemp -d $"):
		return cmp.Or(f.start.Temp, "/tmp") + "/tmp." + anyWord
	case u.Is("mktemp * $") || u.Is("mktemp -d * $"):
		return u.operands[0]
	case u.Is("echo") && len(u.Args) > 0 && !isOption(u.Args[0]) && !strings.Contains(strings.Join(u.Args, ""), `\`):
		return strings.Join(u.Args, " ")
	case (u.Is("basename * $") || u.Is("basename * * $")) && !strings.Contains(u.Args[0], unread):
		return strings.TrimSuffix(path.Base(u.Args[0]), strings.Join(u.Args[1:], ""))
	case u.Is("dirname * $") && !strings.Contains(u.Args[0], unread):
		return path.Dir(u.Args[0])
	case len(u.operands) == 0 && passesLines(u):
		return input
	}
	return listing(u)
}

// passesLines reports whether a command prints only whole lines of its input.
func passesLines(u usage) bool {
	switch u.key {
	case "cat", "uniq":
		return len(u.options) == 0
	case "head", "tail":
		return !u.has("-c --bytes")
	case "sort":
		return true
	case "grep", "egrep":
		return !slices.ContainsFunc(u.options, func(o option) bool {
			return slices.ContainsFunc(append(o.before, o.name), func(name string) bool { return name != "" && !options("-v -i -E -F -w -x -e").has(name) })
		})
	}
	return false
}

// listing returns globs for the names that a command lists, or anyText if it prints anything else.
// A glob ends in "**" if the names may be those of hidden files too, such as git's own.
func listing(u usage) string {
	roots, names := u.operands, []string{"**/*"}
	switch {
	case u.key == "find" && !u.has("-printf -ls -L -follow"):
		roots, names = findsIn(u.Args), foundNames(u)
	case u.key == "ls" && !u.has("-a -l -R -s -i -F"):
		// It prints a folder's files without the folder.
		return lines(append(slices.Clone(u.operands), "*")...)
	case u.habit.filters != "" && u.has("-l -L --files --files-with-matches"):
		if !u.has(u.habit.filters) && (strings.HasSuffix(u.Name, "grep") || u.has("-u --hidden")) {
			names = []string{"**"}
		}
	case u.key == "git ls-files" || u.key == "git diff" && u.has("--name-only") || u.key == "fd" && len(u.operands) <= 1:
		roots = nil
	default:
		return anyText
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var globs []string
	for _, root := range roots {
		for _, name := range names {
			globs = append(globs, root+"/"+name)
		}
	}
	return lines(globs...)
}

// findsIn returns the folders that find is given.
func findsIn(args []string) []string {
	end := slices.IndexFunc(args, func(arg string) bool { return isOption(arg) || arg == "(" || arg == "!" })
	if end < 0 {
		return args
	}
	return args[:end]
}

// foundNames returns globs for what find prints below a folder. They are narrowed by name only if
// each alternative asks for one, and does so before it acts.
func foundNames(u usage) []string {
	var names []string
	named, negated := false, false
	for i, arg := range append(slices.Clone(u.Args), "-o") {
		switch {
		case (arg == "-name" || arg == "-iname") && !negated && i+1 < len(u.Args):
			named, names = true, append(names, "**/"+u.Args[i+1])
		case arg == "(" && negated, arg == ",", (arg == "-o" || arg == "-or" || arg == "-print") && !named:
			return append(names, "**")
		case arg == "-o" || arg == "-or":
			named = false
		}
		negated = arg == "!" || arg == "-not"
	}
	return names
}

// repository returns the top of the git work tree that a folder is in.
func (f *follower) repository(dir string) string {
	for dir = path.Clean(dir); path.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
		if f.start.Exists(dir + "/.git") {
			return dir
		}
	}
	return anyText
}
