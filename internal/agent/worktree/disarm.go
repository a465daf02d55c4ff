package worktree

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// selfContained are the filters and merge drivers that run nothing from a project's files. Any
// other command may, however indirectly, and a program may have written those files.
var selfContained = []string{"git-lfs", "git-crypt", "true", "cat"}

// textMerge is git's own way to merge a file, as a driver.
const textMerge = "git merge-file --marker-size=%L %A %O %B"

func runsProjectCode(command string) bool {
	words := strings.Fields(command)
	return len(words) > 0 &&
		(strings.ContainsAny(command, ";&|`$<>\n") || !slices.Contains(selfContained, filepath.Base(strings.Trim(words[0], `"'`))))
}

// disarming lists the options that turn off the person's other filters and merge drivers.
func (all settings) disarming() (options []string) {
	for _, s := range all {
		_, name, _ := s.parts()
		switch {
		case !runsProjectCode(s.value):
		case s.is("filter.clean", "filter.smudge", "filter.process"):
			// Unlike -c, this option takes a name that holds an equals sign.
			options = append(options, "--config-env="+s.key+"=ANDON_NOTHING", "--config-env=filter."+name+".required=ANDON_NOTHING")
		case s.is("merge.driver"):
			options = append(options, "--config-env="+s.key+"=ANDON_TEXT_MERGE")
		}
	}
	return options
}

// disarmed prepares git to work on a program's files outside the wall, under these settings.
func (r *Repository) disarmed(ctx context.Context, under settings, args ...string) *exec.Cmd {
	cmd := r.command(ctx, append(under.disarming(), args...)...)
	cmd.Env = append(slices.Clip(cmd.Env), "ANDON_NOTHING=", "ANDON_TEXT_MERGE="+textMerge)
	return cmd
}
