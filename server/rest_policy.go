package server

import (
	"context"

	"github.com/andon/andon/internal/base/fault"
)

type policyCheck struct {
	Factory string `json:"factory"`
	Policy  string `json:"policy"`
}

// checkPolicy lets a worker, which may not read a factory, find a mistaken name without starting a run.
func (s *Server) checkPolicy(ctx context.Context, r request[policyCheck]) (reply struct{}, err error) {
	if r.body.Factory == "" || r.body.Policy == "" {
		return reply, fault.New(fault.InvalidInput, "name a factory and a policy")
	}
	current, err := s.engine.Factories.Get(ctx, s.engine.Store.Read, r.body.Factory)
	if err != nil {
		return reply, err
	}
	return reply, current.RequirePolicy(r.body.Policy)
}
