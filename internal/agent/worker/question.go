package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/coder"
	"github.com/andon/andon/internal/base/atomicfile"
	"github.com/andon/andon/internal/base/domain"
)

// note is a question and its answer. The server keeps an answer with its run, and these let the
// piece's later runs, and its reviewer, know it too.
type note struct {
	Run string
	// Number is its place among the run's clarifications.
	Number int
	coder.Exchange
}

// ask pauses the run with a question, and returns once a person has answered. No program is running meanwhile.
func (j *job) ask(ctx context.Context, question string) error {
	number := len(j.clarifications())
	if _, err := j.changeNotes(func(find func(int) *note) { find(number).Question = question }); err != nil {
		return err
	}
	for len(j.clarifications()) == number {
		if j.state == leaseHeld {
			// A pause or a recovery refuses it too, as after a reply that was lost. The heartbeat tells what it was.
			_, err := j.asRun().AskForClarification(ctx, question)
			if code := client.CodeOf(err); !unanswered(err) && code != client.CodeRunNotActive && code != client.CodeUnauthenticated {
				return fmt.Errorf("could not ask a person: %w\n%s", err, question)
			}
		}
		if j.renew(ctx, Parked); j.mustEnd() != nil {
			return j.mustEnd()
		}
		if len(j.clarifications()) == number {
			if err := domain.Sleep(ctx, j.heartbeatInterval()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *job) clarifications() []client.RunMessage {
	return slices.DeleteFunc(slices.Clone(j.run.Messages), func(message client.RunMessage) bool { return message.Kind != client.RecoveryClarify })
}

// answers returns all that people have answered about the piece.
func (j *job) answers() (answered []coder.Exchange, err error) {
	notes, err := j.changeNotes(func(find func(int) *note) {
		for number, message := range j.clarifications() {
			find(number).Answer = message.Text
		}
	})
	for _, each := range notes {
		if each.Answer != "" {
			answered = append(answered, each.Exchange)
		}
	}
	return answered, err
}

// changeNotes lets change find or add the run's notes, and returns those of the whole piece.
func (j *job) changeNotes(change func(find func(number int) *note)) (notes []*note, err error) {
	if stored, err := os.ReadFile(j.worktree.NotesFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err == nil && json.Unmarshal(stored, &notes) != nil {
		return nil, fmt.Errorf("%s is damaged; delete it", j.worktree.NotesFile())
	}
	var changed bool
	change(func(number int) *note {
		changed = true
		at := slices.IndexFunc(notes, func(each *note) bool { return each.Run == j.run.ID && each.Number == number })
		if at < 0 {
			at, notes = len(notes), append(notes, &note{Run: j.run.ID, Number: number})
		}
		return notes[at]
	})
	if !changed {
		return notes, nil
	}
	encoded, _ := json.Marshal(notes) // Texts and numbers always encode.
	return notes, atomicfile.Write(j.worktree.NotesFile(), encoded, 0o600)
}
