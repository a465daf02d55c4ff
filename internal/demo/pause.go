package demo

import (
	"context"
	"os"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/worker"
)

// ask pauses the run with a question, and returns a person's answer.
func ask(ctx context.Context, question string) (string, error) {
	api, err := runClient()
	if err != nil {
		return "", err
	}
	if _, err := api.AskForClarification(ctx, question); err != nil {
		return "", err
	}
	answer, err := awaitPerson(ctx)
	return answer.Text, err
}

// awaitPerson waits until the paused run goes on, and returns the last thing that it was told.
func awaitPerson(ctx context.Context) (client.RunMessage, error) {
	for {
		select {
		case <-ctx.Done():
			return client.RunMessage{}, ctx.Err()
		case <-time.After(pollInterval):
		}
		api, err := runClient()
		if err != nil {
			return client.RunMessage{}, err
		}
		switch run, err := api.Run(ctx, os.Getenv(worker.EnvRunID)); {
		case client.CodeOf(err) == client.CodeUnauthenticated:
			// The answer has ended the credential, and the worker is about to write the next.
		case err != nil:
			return client.RunMessage{}, err
		case run.Status == client.RunStatusRunning && len(run.Messages) > 0:
			return run.Messages[len(run.Messages)-1], nil
		}
	}
}

// runClient returns a client with the run's current credential.
func runClient() (*client.Client, error) {
	credential, err := os.ReadFile(os.Getenv(worker.EnvRunTokenFile))
	if err != nil {
		return nil, err
	}
	return client.New(os.Getenv(worker.EnvServer), string(credential))
}
