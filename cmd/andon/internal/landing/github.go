package landing

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/base/plaintext"
)

const (
	stateOpen   = "OPEN"
	stateMerged = "MERGED"
	// titleLength is GitHub's limit, and complaintLength how much of gh's standard error an error keeps.
	titleLength     = 256
	complaintLength = 1000
)

// github is the person's gh, signed in as they are.
type github struct {
	program, dir string
	// address is the repository's, if gh might choose another remote.
	address string
}

type pullRequest struct {
	URL         string `json:"url"`
	State       string `json:"state"`
	Head        string `json:"headRefOid"`
	FromFork    bool   `json:"isCrossRepository"`
	MergeCommit struct {
		OID string `json:"oid"`
	} `json:"mergeCommit"`
}

func findGitHub(dir, address string) (github, error) {
	program, err := wall.FindTrusted("gh")
	if err != nil {
		return github{}, fmt.Errorf("--pr needs GitHub's command line, from https://cli.github.com: %w", err)
	}
	return github{program: program, dir: dir, address: address}, nil
}

// find returns a branch's open pull request, or else its latest, or else one with no URL.
func (g github) find(ctx context.Context, branch string) (pullRequest, error) {
	listing, err := g.run(ctx, "", "list", "--head="+branch, "--state=all", "--json=url,state,headRefOid,isCrossRepository,mergeCommit")
	if err != nil {
		return pullRequest{}, err
	}
	var all []pullRequest
	if err := json.Unmarshal([]byte(listing), &all); err != nil {
		return pullRequest{}, fmt.Errorf("cannot read what gh pr list printed: %w", err)
	}
	// Anybody can give a fork's branch the same name.
	if all = slices.DeleteFunc(all, func(pull pullRequest) bool { return pull.FromFork }); len(all) == 0 {
		return pullRequest{}, nil
	}
	return all[max(0, slices.IndexFunc(all, func(pull pullRequest) bool { return pull.State == stateOpen }))], nil
}

// open returns the address of the branch's pull request. GitHub refuses a second one, so
// after a race with another clone, or a lost answer, it is the one that is there.
func (g github) open(ctx context.Context, branch, base, title, body string) (string, error) {
	printed, err := g.run(ctx, body, "create", "--head="+branch, "--base="+base, "--title="+plaintext.Clip(title, titleLength), "--body-file=-")
	if words := strings.Fields(printed); err == nil && len(words) > 0 {
		return words[len(words)-1], nil
	}
	if pull, _ := g.find(ctx, branch); pull.State == stateOpen {
		return pull.URL, nil
	}
	return "", cmp.Or(err, errors.New("gh pr create printed no address"))
}

func (g github) run(ctx context.Context, input, verb string, flags ...string) (string, error) {
	if g.address != "" {
		flags = append(flags, "--repo="+g.address)
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, g.program, append([]string{"pr", verb}, flags...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = g.dir, strings.NewReader(input), &complaint
	// A person's settings could have gh colour its JSON.
	cmd.Env = append(cmd.Environ(), "GH_PROMPT_DISABLED=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE=0")
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("gh pr %s: %w: %s", verb, err, plaintext.Clip(complaint.String(), complaintLength))
	}
	return string(printed), nil
}
