package shell

import (
	"slices"
	"strings"
)

// Hazard is something that a command is known to do, and that a person may want to hear of first.
type Hazard string

// The hazards.
const (
	// Publishes pushes commits, or releases a package or an image.
	Publishes Hazard = "publishes"
	// Discards throws away work that is in no commit.
	Discards Hazard = "discards"
	// MovesRefs moves or deletes a branch or a tag other than the one checked out.
	MovesRefs Hazard = "moves-refs"
	// SkipsHooks goes round git's hooks.
	SkipsHooks Hazard = "skips-hooks"
	// Sends is a request that does more than read from this machine or from the repository's own remote.
	Sends Hazard = "sends"
	// Installs adds a package that the project does not declare, or takes packages from or to an unusual place.
	Installs Hazard = "installs"
	// Steers sets a variable that changes what runs, or where it goes.
	Steers Hazard = "steers"
	// Alarms is a script that says, by its name or its text, that it publishes, deletes or reads secrets.
	Alarms Hazard = "alarms"
	// Sweeps removes much at once. Only a reader that knows the workspace can tell, so Follow never gives it.
	Sweeps Hazard = "sweeps"
)

// hazards lists the commands that have one by their shape: always, or with some option.
var hazards = []struct {
	hazard       Hazard
	shape        string
	with, unless options
}{
	{Publishes, "git push|send-pack|send-email", "", "-n --dry-run"},
	{Publishes, "git subtree|lfs push", "", ""},
	{Publishes, "npm|pnpm|yarn|bun|lerna|changeset|cargo|uv|poetry|pdm|hatch|flit publish|unpublish", "", "--dry-run"},
	{Publishes, "yarn npm publish", "", ""},
	{Publishes, "twine upload", "", ""},
	{Publishes, "gem|nuget|docker|docker-compose|podman|helm push", "", ""},
	{Publishes, "dotnet nuget push", "", ""},
	{Publishes, "docker build|buildx", "--push", ""},
	{Publishes, "gh pr|release|repo|gist create|merge|upload", "", ""},

	{Discards, "git reset", "--hard --merge", ""},
	{Discards, "git checkout", "-f -p -m --force --patch --merge --ours --theirs --pathspec-from-file", ""},
	{Discards, "git switch", "-f --force --discard-changes", "--force-create"},
	{Discards, "git restore", "", "-S --staged"},
	{Discards, "git restore", "-W --worktree", ""},
	{Discards, "git rm|mv", "-f --force", "--cached"},
	{Discards, "git clean", "", "-n --dry-run"},
	{Discards, "git stash drop|clear", "", ""},
	{Discards, "git reflog expire|delete|drop", "", ""},
	{Discards, "git worktree remove", "-f --force", ""},
	{Discards, "git apply", "-R --reverse", "--check --cached"},
	{Discards, "patch", "-R -t --reverse --batch", "--dry-run"},

	{MovesRefs, "git branch", "-d -D -f -m -M -C --delete --force --move", ""},
	{MovesRefs, "git tag", "-d -f --delete --force", ""},
	{MovesRefs, "git checkout|switch", "-B -C --force-create --ignore-other-worktrees", ""},
	{MovesRefs, "git worktree add", "-B -f --force", ""},
	{MovesRefs, "git rebase", "--update-refs", ""},
	{MovesRefs, "git fetch|pull", "-f -P -u --force --refmap --update-head-ok", ""},
	{MovesRefs, "git update-ref|replace|filter-branch|filter-repo", "", ""},

	{SkipsHooks, "git commit", "-n", ""},
	{SkipsHooks, "git commit|merge|rebase|pull|am|cherry-pick|revert", "--no-verify", ""},

	{Sends, "git fetch|pull|ls-remote", "--upload-pack --exec", ""},
	{Sends, "gradle|./gradlew", "--scan", ""},
	{Sends, "pytest", "--pastebin", ""},
}

var (
	loopbackURL = pattern(`^(https?://)?(localhost|127\.0\.0\.1|\[::1\])(:\d+)?([/?]|$)`)
	// quietCurl matches the options of curl that leave a request a plain read.
	quietCurl = pattern(`^(|-[sSfiIkLvNomwHA]|--(silent|show-error|fail|include|head|location|verbose|output|max-time|connect-timeout|retry|write-out|header))$`)
)

// hazardOf asks exists about a word that git may take for a branch or for a file.
func hazardOf(u usage, exists func(file string) bool) Hazard {
	for _, h := range hazards {
		if u.Is(h.shape) && (h.with == "" || u.has(h.with)) && !u.hasExactly(h.unless) {
			return h.hazard
		}
	}
	switch {
	case u.key == "git checkout" && checksOutFiles(u, exists):
		return Discards
	case u.key == "git rebase" && len(u.operands) > 1, u.Is("git fetch|pull") && u.hasExactly("--prune-tags"):
		return MovesRefs
	case u.Is("git fetch|pull|ls-remote"):
		return hazardOfFetch(u.operands)
	case u.Is("mvn|./mvnw|gradle|./gradlew") && slices.ContainsFunc(u.operands, isPublishingTask):
		return Publishes
	case u.key == "gh api" && !readsGitHub(u), u.key == "curl" && !readsThisMachine(u):
		return Sends
	case installsMore(u.Command):
		return Installs
	}
	return ""
}

// Hazards lists those of all the steps and assignments, each once.
func (t Trace) Hazards() []Hazard {
	var all []Hazard
	for _, step := range t.Steps {
		if all = append(all, step.hazard); step.isAlarming() {
			all = append(all, Alarms)
		}
	}
	for _, assignment := range t.Assignments {
		all = append(all, assignment.hazard())
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(h Hazard) bool { return h == "" })
}

// hasExactly is like has, but takes no shortened name, which may be another option's whole one.
func (u usage) hasExactly(names options) bool {
	return slices.ContainsFunc(u.options, func(o option) bool { return names.has(o.name) || slices.ContainsFunc(o.before, names.has) })
}

func checksOutFiles(u usage, exists func(file string) bool) bool {
	if len(u.operands) != 1 || slices.Contains(u.Args, "--") {
		return len(u.operands) > 0
	}
	word := u.operands[0]
	return !u.has("-b -t --orphan --track --detach") && (word == "." || strings.ContainsAny(word, "*?[:$") || strings.HasSuffix(word, "/") || exists(word))
}

// hazardOfFetch looks at a remote and its refspecs. A colon is in an address, or before the ref to move.
func hazardOfFetch(operands []string) Hazard {
	switch at := slices.IndexFunc(operands, func(operand string) bool { return strings.Contains(operand, ":") }); at {
	case -1:
		return ""
	case 0:
		return Sends
	}
	return MovesRefs
}

func isPublishingTask(task string) bool {
	name := task[strings.LastIndex(task, ":")+1:]
	return name == "deploy" || task == "release:perform" || strings.HasPrefix(name, "publish") && !strings.HasSuffix(name, "ToMavenLocal")
}

func readsGitHub(u usage) bool {
	methods, fields := u.values("-X --method"), u.values("-f -F --field --raw-field")
	hides := func(text string) bool { return strings.Contains(text, unread) || strings.Contains(text, "=@") }
	if u.has("--input --hostname") || slices.ContainsFunc(u.Args, hides) || len(u.operands) != 1 || isURL().MatchString(u.operands[0]) {
		return false
	}
	if u.operands[0] == "graphql" {
		return !strings.Contains(strings.Join(fields, " "), "mutation")
	}
	return slices.Equal(methods, []string{"GET"}) || len(methods)+len(fields) == 0
}

func readsThisMachine(u usage) bool {
	for _, o := range u.options {
		isGet := (o.name == "-X" || o.name == "--request") && o.value == "GET"
		if !isGet && !quietCurl().MatchString(o.name) || strings.HasPrefix(o.value, "@") ||
			slices.ContainsFunc(o.before, func(name string) bool { return !quietCurl().MatchString(name) }) {
			return false
		}
	}
	return !slices.ContainsFunc(u.operands, func(address string) bool {
		return !loopbackURL().MatchString(address) || strings.Contains(address, unread)
	})
}
