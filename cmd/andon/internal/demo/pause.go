package demo

import (
	"context"
	"os"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/worker"
	"github.com/andon/andon/internal/base/domain"
)

// session is the program's way to Andon, with one credential of its run.
type session struct {
	*client.Client
	credential string
}

// currentSession uses the credential that the worker has most recently written.
func currentSession() (session, error) {
	credential, err := os.ReadFile(os.Getenv(worker.EnvRunTokenFile))
	if err != nil {
		return session{}, err
	}
	api, err := client.New(os.Getenv(worker.EnvServer), string(credential))
	return session{Client: api, credential: string(credential)}, err
}

// ask pauses the run with a question, and returns a person's answer.
func ask(ctx context.Context, question string) (string, error) {
	api, err := currentSession()
	if err != nil {
		return "", err
	}
	if _, err := api.AskForClarification(ctx, question); err != nil {
		return "", err
	}
	answer, err := api.awaitPerson(ctx)
	return answer.Text, err
}

// awaitPerson waits until the run that this session paused goes on, and returns the last thing
// that it was told. The sign is a new credential: the status changes before that is in its file.
func (s session) awaitPerson(ctx context.Context) (client.RunMessage, error) {
	for {
		if err := domain.Sleep(ctx, pollInterval); err != nil {
			return client.RunMessage{}, err
		}
		next, err := currentSession()
		if err != nil {
			return client.RunMessage{}, err
		}
		if next.credential == s.credential {
			continue
		}
		run, err := next.Run(ctx, os.Getenv(worker.EnvRunID))
		if err != nil || len(run.Messages) == 0 {
			return client.RunMessage{}, err
		}
		return run.Messages[len(run.Messages)-1], nil
	}
}
