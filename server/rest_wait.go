package server

import (
	"context"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/gate"
)

type standingReply struct {
	State        gate.State          `json:"state"`
	Status       domain.RunStatus    `json:"status"`
	StopContext  *stopView           `json:"stopContext"`
	Credential   *string             `json:"credential"`
	Messages     []domain.RunMessage `json:"messages"`
	MessagesRead *int                `json:"messagesRead,omitempty"`
	Tell         string              `json:"tell,omitempty"`
}

func (s *Server) wait(ctx context.Context, r request[gate.WaitRequest]) (*standingReply, error) {
	ctx, stop := s.engine.Tokens.Watch(ctx)
	defer stop()
	r.body.RunID = r.id
	standing, err := s.engine.Gate.Wait(ctx, r.body)
	if err != nil {
		return nil, err
	}
	return &standingReply{
		State: standing.State, Status: standing.Status, StopContext: viewStop(standing.Stop), Credential: orNull(standing.Credential),
		Messages: append([]domain.RunMessage{}, standing.Messages...), MessagesRead: standing.MessagesRead, Tell: standing.Tell,
	}, nil
}
