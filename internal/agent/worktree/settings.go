package worktree

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// setting is one value in git's configuration. Git lists the section and name of a key in lower case.
type setting struct {
	scope, file, key, value string
}

// settings are in git's order, in which the last value of a key wins.
type settings []setting

// What is copied of the person's settings, by kind: a section, or a section and a name.
var (
	// neverCopied are about the person's git directory itself.
	neverCopied = []string{"include", "includeif", "extensions", "core.repositoryformatversion", "core.bare", "core.worktree"}
	// harmless can hold no credential, so a contained program gets them.
	harmless = []string{
		"user.name", "user.email", "author", "committer", "i18n", "index", "feature",
		"core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode", "core.autocrlf", "core.eol", "core.safecrlf",
		"core.whitespace", "core.sparsecheckout", "core.sparsecheckoutcone", "core.hookspath", "core.logallrefupdates",
		"remote.fetch", "remote.promisor", "remote.partialclonefilter", "branch.merge", "submodule.active",
		"filter.required", // Git then refuses a file whose filter was left out, where it would commit it unfiltered.
	}
	// addresses are harmless once their credentials are taken out.
	addresses = []string{"remote.url", "branch.remote", "submodule.url"}
)

func (s setting) parts() (section, subsection, name string) {
	section, rest, _ := strings.Cut(s.key, ".")
	dot := strings.LastIndex(rest, ".")
	return section, rest[:max(dot, 0)], rest[dot+1:]
}

func (s setting) is(kinds ...string) bool {
	section, _, name := s.parts()
	return slices.Contains(kinds, section) || slices.Contains(kinds, section+"."+name)
}

func (s setting) local() bool { return s.scope == "local" || s.scope == "worktree" }

func (all settings) last(key string) setting {
	for _, s := range slices.Backward(all) {
		if s.key == key {
			return s
		}
	}
	return setting{}
}

// listSettings makes git list them for parseSettings.
var listSettings = []string{"config", "--list", "--null", "--show-scope", "--show-origin"}

func parseSettings(listing string) settings {
	var all settings
	for fields := range slices.Chunk(strings.Split(listing, "\x00"), 3) {
		if len(fields) < 3 || fields[1] == "command line:" {
			continue
		}
		key, value, ok := strings.Cut(fields[2], "\n")
		if !ok {
			value = "true"
		}
		all = append(all, setting{scope: fields[0], file: strings.TrimPrefix(fields[1], "file:"), key: key, value: value})
	}
	return all
}

// readSettings returns what the person has set, as it holds in the worktree.
func (t *Worktree) readSettings(ctx context.Context) (settings, error) {
	listing, err := t.outerGit(ctx, listSettings...)
	return slices.DeleteFunc(parseSettings(listing), func(s setting) bool { return strings.HasSuffix(s.file, pinsFile) }), err
}

// shared returns what a program that is not contained gets: the repository's settings, and those
// that the person includes by the place of its git directory, which is not the private one's.
func (all settings) shared() (copied settings) {
	conditional := slices.IndexFunc(all, func(s setting) bool { return !s.local() && strings.HasPrefix(s.key, "includeif.gitdir") })
	for i, s := range all {
		switch {
		case s.is(neverCopied...):
		case conditional >= 0 && s.is("http.extraheader"):
			// Headers add up, and servers refuse one that comes twice. An empty value starts the list again.
			if copied.last(s.key).key == "" {
				copied = append(copied, setting{key: s.key})
			}
			copied = append(copied, s)
		case s.local() || conditional >= 0 && i > conditional:
			copied = append(copied, s)
		}
	}
	return copied
}

// contained returns what a contained program gets, with which it can always commit.
func (all settings) contained() settings {
	copied := settings{{key: "commit.gpgsign", value: "false"}, {key: "tag.gpgsign", value: "false"}}
	copied = append(copied, all.missingIdentity()...)
	for _, s := range all {
		switch {
		case s.value == "" || s.key == "core.hookspath" && !s.local():
		case s.is(harmless...) || strings.HasPrefix(s.key, "filter.lfs."):
			copied = append(copied, s)
		case s.is(addresses...):
			if s.value = withoutCredentials(s.value); s.value != "" {
				copied = append(copied, s)
			}
		}
	}
	return copied
}

// flags gives them to one git command.
func (all settings) flags() (args []string) {
	for _, s := range all {
		args = append(args, "-c", s.key+"="+s.value)
	}
	return args
}

// missingIdentity returns the name and address to commit with, if the person has set none.
func (all settings) missingIdentity() settings {
	identity := settings{{key: "user.name", value: "Andon"}, {key: "user.email", value: "andon@localhost"}}
	return slices.DeleteFunc(identity, func(s setting) bool { return all.last(s.key).value != "" })
}

// withoutCredentials returns nothing for an address that it cannot take apart.
func withoutCredentials(address string) string {
	if !strings.Contains(address, "://") && !strings.Contains(address, "::") {
		if user, _, found := strings.Cut(address, "@"); found && strings.Contains(user, ":") {
			return ""
		}
		return address // It is a path, or user@host:path.
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Opaque != "" {
		return ""
	}
	parsed.User, parsed.RawQuery, parsed.Fragment = nil, "", ""
	return parsed.String()
}

// copySettings brings the private configuration up to date. A key follows the person's when that
// has changed, and otherwise stays as the program left it.
func (t *Worktree) copySettings(ctx context.Context) error {
	copied := t.settings.shared()
	if t.record.Contained {
		copied = t.settings.contained()
	}
	// Git's upkeep in the background would be killed with the run, and leave its locks.
	copied = append(copied, setting{key: "gc.auto", value: "0"}, setting{key: "maintenance.auto", value: "false"})
	version := setting{key: "core.repositoryformatversion", value: "0"}
	if format := t.settings.last("extensions.objectformat"); format.value != "" {
		copied, version.value = append(copied, format), "1"
	}
	copied = append(copied, version, setting{key: "core.bare", value: "false"})
	was, now := t.record.Settings, make(map[string]string)
	for _, s := range copied {
		now[s.key] = digest(now[s.key] + s.value)
	}
	if maps.Equal(was, now) && t.private.has("config") {
		return nil
	}

	// Given as input, with no includes, the program's settings are only parsed.
	parse := t.repository.command(ctx, append(slices.Clone(listSettings), "--no-includes", "--file", "-")...)
	parse.Stdin = strings.NewReader(t.private.read("config"))
	var kept settings
	if t.private.has("config") {
		listing, err := output("config", parse)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err == nil {
			kept = parseSettings(listing)
		}
	}
	if len(kept) == 0 {
		was = nil // What is missing or broken is written anew.
	}
	kept = slices.DeleteFunc(kept, func(s setting) bool { return was[s.key] != now[s.key] })
	copied = slices.DeleteFunc(copied, func(s setting) bool { return was[s.key] == now[s.key] })
	if err := t.private.write("config", append(kept, copied...).String(), 0o600); err != nil {
		return err
	}
	t.record.Settings = now
	return nil
}

// String returns the settings as a file of git's.
func (all settings) String() string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var file strings.Builder
	var lastHeader string
	for _, s := range all {
		header, subsection, name := s.parts()
		if subsection != "" {
			header += ` "` + quote(subsection) + `"`
		}
		if header != lastHeader {
			fmt.Fprintf(&file, "[%s]\n", header)
		}
		fmt.Fprintf(&file, "\t%s = \"%s\"\n", name, quote(s.value))
		lastHeader = header
	}
	return file.String()
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:])
}
