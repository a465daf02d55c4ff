package worktree

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// pinsFile, in the person's git directory, has the settings that hold only in pieces' worktrees.
	pinsFile = "andon-worktrees.config"
	// pinsKey includes it there. Pieces are named for cards.
	pinsKey = "includeif.gitdir:./worktrees/card_*.path"
)

// personsHooks returns the folder of the hooks that run in the person's own checkout.
func (t *Worktree) personsHooks() string {
	dir := cmp.Or(t.settings.last("core.hookspath").value, filepath.Join(t.repository.common, "hooks"))
	return resolve(t.repository.checkout, t.repository.expandHome(dir))
}

func (r *Repository) expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		for _, variable := range slices.Backward(r.environ) {
			if home, ok := strings.CutPrefix(variable, "HOME="); ok {
				return filepath.Join(home, rest)
			}
		}
	}
	return path
}

// pinHooks keeps a person's git from looking for hooks among the worktree's files, as it does when
// their path is relative. There it uses those of the person's own checkout.
func (t *Worktree) pinHooks(ctx context.Context) error {
	r := t.repository
	var pins settings
	if hooks := t.settings.last("core.hookspath"); hooks.value != "" && !filepath.IsAbs(r.expandHome(hooks.value)) {
		hooks.value = filepath.ToSlash(t.personsHooks())
		pins = append(pins, hooks)
	}
	if monitor := t.settings.last("core.fsmonitor"); !slices.Contains([]string{"", "true", "false"}, monitor.value) {
		monitor.value = "false"
		pins = append(pins, monitor)
	}
	included := t.settings.last(pinsKey).value != ""
	if len(pins) == 0 && !included {
		return nil
	}
	if err := writeIfChanged(filepath.Join(r.common, pinsFile), pins.String()); err != nil {
		return err
	}

	// The pins count only if they come after what they replace.
	include := slices.IndexFunc(t.settings, func(s setting) bool { return s.key == pinsKey })
	late := slices.ContainsFunc(t.settings[include+1:], func(s setting) bool { return s.scope == "local" && pins.last(s.key).key != "" })
	if included && !late && !slices.ContainsFunc(pins, func(s setting) bool { return s.scope == "worktree" }) {
		return nil
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	_, _ = r.git(ctx, "config", "--local", "--remove-section", strings.TrimSuffix(pinsKey, ".path"))
	_, err = r.git(ctx, "config", "--local", pinsKey, pinsFile)
	for _, pin := range pins {
		if err == nil && pin.scope == "worktree" {
			_, err = t.outerGit(ctx, "config", "--worktree", pin.key, pin.value)
		}
	}
	return err
}

// welcome runs the post-checkout hook for a new worktree, as git would have, but inside the wall.
// Such a hook mostly installs packages or copies secrets, which a contained one cannot do.
func (t *Worktree) welcome(ctx context.Context) error {
	made := t.record.Made != ""
	if t.record.Made = ""; !made || t.record.Contained {
		return nil
	}
	hook, err := exec.LookPath(filepath.Join(t.personsHooks(), "post-checkout"))
	if err != nil {
		return nil //nolint:nilerr // There is no such hook.
	}
	commit := t.record.Outer.Commit
	// Like git, a shell runs a script that does not name its interpreter.
	cmd := exec.Command("sh", "-c", `"$0" "$@"`, hook, strings.Repeat("0", len(commit)), commit, "1") //nolint:noctx // It is ended through its group.
	cmd.Dir = t.Dir
	return t.runInside(ctx, "the post-checkout hook", cmd)
}
