package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/internal/agent/wall"
)

// wallFlags say what the programs that a command starts can reach.
type wallFlags struct {
	wall.Config
	uncontained bool
}

func newWallFlags(cmd *cobra.Command) *wallFlags {
	f := &wallFlags{}
	cmd.Flags().BoolVar(&f.uncontained, "uncontained", false, "start programs with no wall, so that they can read Andon's data folder and tokens")
	cmd.Flags().StringArrayVar(&f.Paths.Hide, "hide", nil, "hide this `PATH` from programs too; repeat it for more")
	return f
}

// addContainment adds the flags of a command that can contain its programs.
func (f *wallFlags) addContainment(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.Contain, "contain", false, "keep programs to their workspace, and to the hosts that the policy allows")
	flags.StringArrayVar(&f.Paths.Read, "read", nil, "let programs read this `PATH`, and not write it; repeat it for more")
	flags.StringArrayVar(&f.Paths.Write, "write", nil, "let programs read and write this `PATH`; repeat it for more")
	flags.StringArrayVar(&f.Pass, "pass-env", nil, "give contained programs the secret variable with this `NAME`; repeat it for more")
}

// check also makes the paths absolute.
func (f *wallFlags) check() error {
	paths := [][]string{f.Paths.Read, f.Paths.Write, f.Paths.Hide}
	if f.uncontained && (f.Contain || len(slices.Concat(paths...)) > 0) {
		return usagef("--uncontained raises no wall, so it cannot go with --contain, --read, --write or --hide")
	}
	for _, list := range paths {
		for i, path := range list {
			_, err := os.Stat(path)
			if err == nil {
				list[i], err = filepath.Abs(path)
			}
			if err != nil {
				return fmt.Errorf("a path that is given to the wall must exist: %w", err)
			}
		}
	}
	if all := slices.Sorted(slices.Values(slices.Concat(paths...))); len(slices.Compact(slices.Clone(all))) < len(all) {
		return usagef("give each path once, to one of --read, --write and --hide")
	}
	for _, name := range f.Pass {
		if _, isSet := os.LookupEnv(name); !isSet {
			name, _, _ = strings.Cut(name, "=") // What follows may be the secret.
			return usagef("--pass-env %s: give only the name of a variable that is set", name)
		}
	}
	return nil
}

// raise returns the wall, which is nil where there is none and nothing to hide, and fills in
// f.Scratch. Call lower once no program is left.
func (f *wallFlags) raise(ctx context.Context, log io.Writer) (raised *wall.Wall, lower func(), err error) {
	if err := f.check(); err != nil {
		return nil, nil, err
	}
	if f.Scratch, lower, err = newScratch(); err != nil || f.uncontained {
		return nil, lower, err
	}
	f.Private = local.DataFolders
	raised, err = wall.Raise(ctx, f.Config)
	if err == nil {
		return raised, lower, nil
	}
	_, unavailable := errors.AsType[wall.UnavailableError](err)
	switch readable := local.ReadableDataFolder(); {
	case !unavailable:
	case f.Contain || len(f.Paths.Read)+len(f.Paths.Hide) > 0:
		err = fmt.Errorf("cannot raise the wall that the flags ask for: %w", err)
	case readable != "":
		err = fmt.Errorf("cannot raise a wall around programs: %w. "+
			"Without one, a program could read %s and approve its own actions. Mend that, or run this command "+
			"as another user, in a container or on another machine, with --server and a worker's --token. "+
			"To go on with no wall, pass --uncontained", err, readable)
	default:
		fmt.Fprintf(log, "andon: programs start with no wall, so they can read this command's token and each other's credentials: %v\n", err)
		return nil, lower, nil
	}
	lower()
	return nil, nil, err
}

// newScratch makes a folder where every wall of this user hides it.
func newScratch() (dir string, remove func(), err error) {
	for _, parentOf := range []func() (string, error){local.RunsDir, local.SpareRunsDir} {
		parent, failed := parentOf()
		if failed == nil {
			if dir, remove, failed = wall.NewScratch(parent); failed == nil {
				return dir, remove, nil
			}
		}
		err = errors.Join(err, failed)
	}
	return "", nil, fmt.Errorf("cannot make a folder for the runs' files: %w", err)
}
