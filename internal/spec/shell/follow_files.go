package shell

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// habit is what Follow knows of a program besides what Parse does. It is kept apart because what
// Parse reports is the ground of policies that are already written.
type habit struct {
	// access is what the program does to the files that it names, and more if it is given one of reads or writes.
	access        Access
	reads, writes options
	// text and leading add to those of its [program].
	text, leading options
	// code take a script for their value.
	code options
	// filters take a glob that chooses the files to read.
	filters options
	// outputs take a file to write, for a program whose operands are no files.
	outputs options
	// pathless is whether it uses no other file.
	pathless bool
}

// habits is keyed like programs. One that is not listed may read and change whatever it names.
var habits = sync.OnceValue(func() map[string]habit {
	const (
		everything = Reads | Changes
		searching  = "--include -g --glob --iglob"
	)
	all := map[string]habit{
		"head": {access: Reads, text: "-n -c"}, "tail": {access: Reads, text: "-n -c"},
		"sed": {access: Reads, writes: "-i -I --in-place"}, "sort": {access: Reads, writes: "-o --output"},
		"base64": {access: Reads, writes: "-o --output"}, "yq": {access: Reads, writes: "-i --inplace -s"},
		"column": {access: Reads, text: "-s"}, "paste": {access: Reads, text: "-d"},
		"find": {writes: "-fprint -fprint0 -fprintf -fls"}, "tree": {reads: "--fromfile --fromtabfile --hintro --houtro --infofile", writes: "-o"},
		"wc": {reads: "--files0-from"}, "du": {reads: "--files0-from"}, "file": {reads: "-f -m --files-from --magic-file", writes: "-C --compile"},
		"patch": {access: everything, text: "-p"}, "stat": {text: "-c -f --format"},
		"cp": {access: Reads, writes: "-t -l -s --target-directory --link --symbolic-link"}, "tee": {access: Changes},

		"python": {access: everything, code: "-c"}, "ruby": {access: everything, code: "-e"},
		"perl": {access: everything, code: "-e -E"}, "php": {access: everything, code: "-r"},

		"git":            {access: everything, leading: "-c --no-optional-locks", text: "-c"},
		"git commit":     {access: Reads, text: "--author --trailer"},
		"git apply":      {access: Reads, writes: "--build-fake-ancestor"},
		"git rebase":     {access: everything, text: "--onto -X"},
		"git checkout":   {access: everything, text: "-b -B --orphan"},
		"gh":             {access: everything, leading: "-R --repo", text: "-R --repo -q --jq -t --title --template -b --body -S --search"},
		"gh api":         {text: "-X --method -H --header -q --jq -t --template -f -F --field --raw-field", pathless: true},
		"curl":           {text: "-H --header -w --write-out -m --max-time --connect-timeout --retry -X --request -A", outputs: "-o --output", pathless: true},
		"docker":         {access: everything, text: "--format --filter"},
		"docker-compose": {access: Reads, leading: "-f --file -p --project-name --profile", text: "-f --file -p --project-name --profile --format"},
	}
	for _, group := range []struct {
		names string
		habit habit
	}{
		{"echo,printf,tr,test,[,basename,dirname,seq,sleep,true,false,exit,which,where,type,command,read,ps,pgrep,whoami,uname,expr,apply_patch", habit{pathless: true}},
		{"cd,pwd,ls,df,fd,realpath,readlink,git ls-files,git check-ignore,git rev-parse,git status", habit{}},
		{"cat,zcat,hexdump,fold,nm,readelf,nl,tac,rev,diff,cmp,comm,cut,od,strings,jq,awk,md5sum,sha1sum,sha256sum,shasum,source,.,git add,git reset", habit{access: Reads}},
		{"grep,egrep,fgrep,rg,git grep", habit{access: Reads, filters: searching}},
		{"git diff,git log,git show,git blame,git ls-tree", habit{access: Reads, writes: "--output"}},
		{"node,tsx,ts-node,bun", habit{access: everything, code: "-e -p --eval --print"}},
	} {
		for name := range strings.SplitSeq(group.names, ",") {
			all[name] = group.habit
		}
	}
	return all
})

// harmlessGitSetting matches what "git -c" may set without changing what runs.
var harmlessGitSetting = pattern(`(?i)^(user\.(name|email)=|color\.|advice\.|core\.(quotepath=|pager=cat$|editor=true$))`)

// usage is a command with its arguments sorted out.
type usage struct {
	// Command lacks the options before its subcommand.
	Command
	argumentUse
	habit habit
	// key is its name, with the subcommand if more is known of that.
	key string
}

func usageOf(c Command) usage {
	u := usage{Command: c, key: c.Name, habit: habit{access: Reads | Changes}}
	p := programs()[strings.TrimPrefix(c.Name, "./")]
	if known, ok := habits()[u.key]; ok {
		u.habit = known
	}
	leading, rest := u.habit.addedTo(p).splitLeading(c.Args)
	u.read(u.habit.addedTo(p), leading)
	u.wraps = u.wraps || c.Name == "git" && slices.ContainsFunc(u.values("-c"), func(s string) bool { return !harmlessGitSetting().MatchString(s) })
	u.Args, u.options = rest, nil
	if len(rest) > 0 {
		sub := u.key + " " + rest[0]
		known, hasHabit := habits()[sub]
		if hasHabit {
			u.habit = known
		}
		if knownProgram, ok := programs()[sub]; ok || hasHabit || c.Name == "git" {
			p, u.key, rest = knownProgram, sub, rest[1:]
			u.habit.leading, u.habit.text = "", known.text
		}
	}
	u.read(u.habit.addedTo(p), rest)
	// These have a patch write where its headers do not say.
	u.wraps = u.wraps || u.key == "git apply" && u.has("--unsafe-paths --directory") || u.key == "patch" && u.has("-d -e -g --directory --ed --get")
	// Text that is not known may be any script, or an option that runs one.
	u.wraps = u.wraps || (p.harmless != nil || p.runs != "") && slices.ContainsFunc(u.scripts, func(script string) bool {
		return strings.HasPrefix(script, unread) || p.harmless != nil && strings.Contains(script, unread)
	})
	return u
}

func (h habit) addedTo(p program) program {
	p.text, p.leading = p.text+" "+h.text+" "+h.code+" "+h.outputs, p.leading+" "+h.leading
	if h.code != "" {
		p.runs = "" // An interpreter runs code however it is started.
	}
	return p
}

// record notes a command and the files that it uses, and returns what it prints.
func (f *follower) record(c Command, s state, input string) string {
	u := usageOf(c)
	step := Step{Command: u.Command}
	step.Wraps = u.wraps
	if u.habit.code != "" || strings.Contains(c.Name, "/") || slices.Contains(shells, c.Name) {
		if code := f.codeOf(u, input); f.afford(len(code) / bytesPerWork) {
			step.Code = code
		}
	}
	if u.dir != "" {
		s.dirs = folders(nil).or(f.use(s, u.dir, 0)...)
	}
	for _, file := range slices.DeleteFunc(u.values(u.habit.outputs), isStream) {
		f.use(s, file, Changes)
	}
	if !u.habit.pathless {
		step.Paths = f.useFiles(u, s)
	}
	f.usePatched(u, s, input)
	step.hazard = hazardOf(u, func(file string) bool {
		return slices.ContainsFunc(s.dirs, func(dir string) bool { return f.start.Exists(path.Clean(Join(dir, file))) })
	})
	f.Steps = append(f.Steps, step)
	return f.output(u, s, input)
}

func (f *follower) codeOf(u usage, input string) string {
	texts := slices.Concat(u.values(u.habit.code), f.documents)
	if input != anyText && !slices.Contains(texts, input) {
		texts = append(texts, input)
	}
	return lines(texts...)
}

func (f *follower) useFiles(u usage, s state) (places []string) {
	access := u.habit.access
	if u.has(u.habit.reads) {
		access |= Reads
	}
	if u.has(u.habit.writes) {
		access |= Changes
	}
	// A program that is given no path works where it is. Git does so whatever it is given.
	switch {
	case u.Is("git add|commit|reset|apply"), access&Changes != 0:
		f.use(s, ".", Changes)
	case u.Name == "git":
		f.use(s, ".", Reads)
	case u.key != "cd":
		f.use(s, ".", access)
	}
	for _, glob := range u.values(u.habit.filters) {
		if !strings.HasPrefix(glob, "!") {
			f.use(s, "**/"+glob, Reads)
		}
	}
	for _, file := range u.paths {
		if slices.ContainsFunc(installers, u.Is) {
			file, _, _ = strings.Cut(file, "[") // In ".[dev]" that is no glob.
		}
		mayBeStream := !slices.Contains([]string{"rm", "mv", "ln", "chmod"}, u.key)
		switch {
		case isStream(file) && mayBeStream:
		case u.key == "cp" && access == Reads && len(u.operands) > 1 && file == u.operands[len(u.operands)-1]:
			places = append(places, f.use(s, file, Changes)...)
			for _, source := range u.operands[:len(u.operands)-1] {
				f.use(s, file+"/"+path.Base(source), Changes)
			}
		case file != "." || slices.Contains(u.operands, file):
			places = append(places, f.use(s, file, access)...)
		}
	}
	return places
}
