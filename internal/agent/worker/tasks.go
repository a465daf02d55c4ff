package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/andon/andon/internal/agent/coder"
	"github.com/andon/andon/internal/agent/worktree"
	"github.com/andon/andon/internal/base/atomicfile"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

// A worker with an agent learns its task from the first three of these, when a station produces them.
// It adds the others to a branch.
const (
	artifactBranch  = "branch"
	artifactTests   = "tests"
	artifactReview  = "review"
	artifactCommit  = "commit"
	artifactSummary = "summary"
	// artifactReasons comes with a review.
	artifactReasons = "reviewNotes"
)

// codeNoTests is in the class of the runtime, since no change by the implementer is asked for.
const codeNoTests = "NO_TEST_COMMAND"

// tasks is the work of one run under a worker that has an agent.
type tasks struct {
	*job
	brief coder.Brief
	// made are the run's artifacts.
	made map[string]string
}

// employ does each task that the station asks for, until one fails or has a question.
func (j *job) employ(ctx context.Context) (result Result, err error) {
	t := &tasks{job: j, made: map[string]string{}}
	if t.brief, err = j.brief(ctx); err != nil {
		return result, err
	}
	for _, task := range t.list() {
		if result, err = task(ctx); err != nil || result.Code != "" || result.question != "" {
			return result, err
		}
	}
	result.Artifacts, err = json.Marshal(t.made)
	return result, err
}

func (t *tasks) list() (all []func(context.Context) (Result, error)) {
	produces := func(name string) bool { return slices.Contains(t.run.Produces, name) }
	t.brief.Wanted = slices.DeleteFunc(slices.Clone(t.run.Produces), func(name string) bool {
		return slices.Contains([]string{artifactBranch, artifactTests, artifactReview, artifactReasons, artifactCommit}, name)
	})
	if produces(artifactBranch) || produces(artifactCommit) || len(t.run.Produces) == 0 {
		all = append(all, t.implement)
	} else if len(t.brief.Wanted) > 0 {
		all = append(all, t.produce)
	}
	if produces(artifactTests) {
		all = append(all, t.test)
	}
	if produces(artifactReview) || produces(artifactReasons) {
		all = append(all, t.review)
	}
	return all
}

// work has the agent do as it is prompted, and commits what it leaves.
func (t *tasks) work(ctx context.Context, kind coder.Prompt) (answer string, result Result, err error) {
	prompt, err := t.prompt(kind)
	if err != nil {
		return "", result, err
	}
	if answer, result, err = t.consult(ctx, prompt, t.paths); err != nil || result.Code != "" {
		return "", result, err
	}
	for _, name := range t.brief.Wanted {
		t.made[name] = answer
	}
	result.question = coder.QuestionIn(answer)
	return answer, result, t.withLease(ctx, func(ctx context.Context) error {
		return t.worktree.CommitAll(ctx, t.secrets.Text(plaintext.Line(t.brief.Title)))
	})
}

// prompt is the person's own if they gave one, which the run's input file then holds.
func (t *tasks) prompt(kind coder.Prompt) (string, error) {
	if t.Prompt == nil {
		return t.brief.Render(kind)
	}
	own, err := os.ReadFile(t.inputFile())
	if err != nil || len(t.brief.Answers) == 0 {
		return string(own), err
	}
	answers, err := t.brief.Render(coder.Answers)
	return string(own) + "\n\n" + answers, err
}

func (t *tasks) produce(ctx context.Context) (Result, error) {
	answer, result, err := t.work(ctx, coder.Produce)
	if err == nil && result.Code == "" && answer == "" {
		result = Result{Code: domain.CodeInvalidOutput, Message: t.Agent.Title + " ended without a word."}
	}
	return result, err
}

func (t *tasks) implement(ctx context.Context) (Result, error) {
	answer, result, err := t.work(ctx, coder.Implement)
	if err != nil || result.Code != "" || result.question != "" {
		return result, err
	}
	// Work that was sent back must change too, unless a person has since had their say.
	unchanged := []string{t.brief.Base}
	var sentBack string
	if json.Unmarshal(t.brief.Artifacts[artifactCommit], &sentBack) == nil && !strings.ContainsRune(sentBack, '\n') && len(t.clarifications()) == 0 {
		unchanged = append(unchanged, sentBack)
	}
	var changed bool
	err = t.withLease(ctx, func(ctx context.Context) (err error) {
		if changed, err = t.worktree.Differs(ctx, unchanged...); err == nil {
			t.made[artifactCommit], err = t.worktree.Head(ctx)
		}
		return err
	})
	if !changed && len(unchanged) > 1 {
		result.question = "The work was sent back, and the agent changed nothing. It said: " + cmp.Or(answer, "(nothing)")
	} else if !changed {
		result.question = "The agent changed nothing, and said: " + cmp.Or(answer, "(nothing)")
	}
	t.made[artifactBranch], t.made[artifactSummary] = t.worktree.Branch(), answer
	return result, err
}

// test asks no model, and takes back what the tests leave in the worktree.
func (t *tasks) test(ctx context.Context) (Result, error) {
	script := t.testCommand()
	if script == "" {
		return Result{Code: codeNoTests, Message: "No test command was found in the project. Start the worker with --test COMMAND."}, nil
	}
	var restore func(context.Context) error
	err := t.withLease(ctx, func(ctx context.Context) (err error) {
		restore, err = t.worktree.Mark(ctx)
		return cmp.Or(err, atomicfile.Write(t.inputFile(), nil, 0o600))
	})
	if errors.Is(err, worktree.ErrUncommitted) {
		return Result{Code: domain.CodeCheckFailed, Message: fmt.Sprintf("The tests were not run, since %v. Commit or undo it in %s.", err, t.workspace)}, nil
	} else if err != nil {
		return Result{}, err
	}
	t.say("$ " + script)
	// Without CI, some test runners would wait for changes.
	ended, err := t.runProgram(ctx, command{path: "/bin/sh", arguments: []string{"-c", script}, environ: []string{"CI=true"}, paths: t.paths})
	restoring, cancel := withGrace(ctx)
	defer cancel()
	if err = cmp.Or(err, t.withLease(restoring, restore)); err != nil {
		return Result{}, err
	}
	if ended.exit != nil {
		return Result{Code: domain.CodeCheckFailed, Message: "The tests failed: " + ended.explain("", fmt.Sprintf("`%s` ended with %s", script, describeExit(ended.exit)))}, nil
	}
	t.made[artifactTests] = "pass"
	return Result{}, nil
}

// testCommand looks in the worktree only for a project that had none when the worker started.
func (j *job) testCommand() string {
	if j.TestCommand != "" {
		return j.TestCommand
	}
	return coder.TestCommand(j.workspace)
}

// review shows the agent the worktree read-only, so that what it approves is what was tested.
func (t *tasks) review(ctx context.Context) (Result, error) {
	brief := t.brief
	brief.Artifacts = maps.Clone(brief.Artifacts)
	for name, text := range t.made {
		brief.Artifacts[name], _ = json.Marshal(text) // A string always encodes.
	}
	prompt, err := brief.Render(coder.Review)
	if err != nil {
		return Result{}, err
	}
	paths := t.paths
	paths.Read = slices.Concat(paths.Read, t.worktree.Paths().Write)
	answer, failure, err := t.consult(ctx, prompt, paths)
	if err != nil || failure.Code != "" {
		return failure, err
	}
	switch verdict, reasons := coder.VerdictOf(answer); verdict {
	case coder.Approved:
		t.made[artifactReview], t.made[artifactReasons] = "approved", reasons
		return Result{}, nil
	case coder.Refused:
		return Result{Code: domain.CodeEvaluationFailed, Message: "The reviewer refused the change: " + cmp.Or(reasons, "it gave no reason.")}, nil
	default:
		return Result{Code: domain.CodeInvalidOutput, Message: "The reviewer gave no verdict.\n" + answer}, nil
	}
}

func (j *job) brief(ctx context.Context) (coder.Brief, error) {
	input, err := j.input(ctx)
	if err != nil {
		return coder.Brief{}, err
	}
	brief := coder.Brief{
		Title: input.Card.Title, Goal: input.Goal, Input: input.Card.Input, Artifacts: input.Artifacts, Memory: input.Memory,
		Guidance: j.run.Guidance, LastFailure: input.LastFailure, TestCommand: j.testCommand(), Base: j.worktree.Base(),
	}
	for _, dependency := range input.Dependencies {
		var artifacts map[string]json.RawMessage
		_ = json.Unmarshal(dependency.Artifacts, &artifacts) // It may have none.
		brief.Dependencies = append(brief.Dependencies, coder.Dependency{Key: dependency.Key, Title: dependency.Title, Summary: artifacts[artifactSummary]})
	}
	brief.Answers, err = j.answers()
	return brief, err
}
