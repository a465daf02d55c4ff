package transport

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/andon/andon/internal/base/fault"
)

// runProtocol follows the protocol, and returns the reason to close the connection.
func (s *socket) runProtocol(ctx context.Context) (err error) {
	defer recoverInto(&err)
	if s.conn.Subprotocol() != subprotocol {
		return closeWith(closeWrongSubprotocol, "ask for the subprotocol %s", subprotocol)
	}
	authorization, err := s.awaitInit(ctx)
	if err != nil {
		return err
	}
	authorization = cmp.Or(authorization, s.request.Header.Get("Authorization"))
	var caller context.Context
	err = onNewStack(func() (err error) {
		caller, err = s.handler.authenticate(ctx, s.request, authorization)
		return err
	})
	if err != nil {
		return err
	}
	unwatch, err := s.handler.watch(caller, credentialOf(s.request, authorization), s.stream)
	if err != nil {
		return err
	}
	defer unwatch()
	s.request = nil

	s.send(caller, message{Type: typeAck})
	return s.serveOperations(caller)
}

// onNewStack does deep work on another goroutine, and waits for it. A stack that has grown stays
// large for many collections, and that of a socket's reader would be most of a subscriber's memory.
func onNewStack(work func() error) (err error) {
	var done sync.WaitGroup
	done.Go(func() {
		defer recoverInto(&err)
		err = work()
	})
	done.Wait()
	return err
}

// awaitInit returns the authorization in the client's connection_init.
func (s *socket) awaitInit(ctx context.Context) (string, error) {
	s.expectWithin(initTimeout)
	for ctx.Err() == nil {
		m, err := s.read(min(maxInitBytes, s.handler.config.MaxBodyBytes), io.ReadAll)
		if errors.Is(err, errReadTimeout) {
			return "", closeWith(closeInitTimeout, "send connection_init within %s", initTimeout)
		}
		if err != nil {
			return "", err
		}
		switch m.Type {
		case typePing:
			s.send(ctx, message{Type: typePong, Payload: m.Payload})
		case typeSubscribe:
			return "", closeWith(closeUnauthorized, "send connection_init and wait for connection_ack first")
		case typeInit:
			var payload struct {
				Authorization string `json:"authorization"`
			}
			if m.Payload != nil && json.Unmarshal(m.Payload, &payload) != nil {
				return "", closeWith(closeBadRequest, `"authorization" must be a string, as in "Bearer TOKEN"`)
			}
			return payload.Authorization, nil
		}
	}
	return "", context.Cause(ctx)
}

// serveOperations takes messages in order, so a subscription is in place before whatever
// the client sent after it.
func (s *socket) serveOperations(ctx context.Context) error {
	s.conn.SetPongHandler(func(string) error {
		s.expectWithin(silenceTimeout)
		return nil
	})
	for {
		if err := s.serveMessage(ctx); err != nil {
			return err
		}
	}
}

func (s *socket) serveMessage(ctx context.Context) error {
	handling, handled := context.WithCancel(ctx)
	defer handled()
	s.expectWithin(silenceTimeout)
	m, err := s.read(s.handler.config.MaxBodyBytes, func(message io.Reader) ([]byte, error) {
		// Pongs between a message's frames would put off the deadline for ever.
		defer time.AfterFunc(ReadTimeout, func() { s.end(errConnectionLost) }).Stop()
		return s.handler.config.Allowance.ReadBody(handling, message, -1)
	})
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, errReadTimeout):
		return errConnectionLost
	case err != nil:
		return err
	}
	switch m.Type {
	case typePing:
		s.send(ctx, message{Type: typePong, Payload: m.Payload})
	case typeInit:
		return closeWith(closeRepeatedInit, "send connection_init only once")
	case typeComplete:
		s.operations.cancel(m.ID)
	case typeSubscribe:
		return onNewStack(func() error { return s.subscribe(ctx, m) })
	}
	return nil
}

// subscribe starts an operation, or answers with an error message. It returns an error
// only for a breach of the protocol.
func (s *socket) subscribe(ctx context.Context, m message) error {
	if s.operations.has(m.ID) {
		return closeWith(closeDuplicateID, "Subscriber for %s already exists", m.ID)
	}
	op, err := s.handler.admit(ctx, m.Payload, s.handler.paramsFromJSON)
	if err == nil {
		err = s.launch(ctx, m.ID, op)
	}
	if err == nil {
		return nil
	}
	op.forget()
	if _, unread := errors.AsType[unreadError](err); unread && fault.Is(err, fault.InvalidInput) {
		return closeWith(closeBadRequest, "%v", err)
	}
	s.conclude(ctx, m.ID, err)
	return nil
}

func (s *socket) launch(ctx context.Context, id string, op operation) error {
	ctx, slot, err := s.operations.add(ctx, id, op.kind() == ast.Subscription, s.handler.config.MaxSubscriptions)
	if err != nil {
		return err
	}
	results, err := op.start(ctx)
	if err != nil {
		s.operations.cancel(id)
		return err
	}
	opening := message{Type: typeNext, ID: id}.opening()
	s.operations.running.Go(func() {
		defer op.forget()
		defer slot.cancel()
		failure := results.forward(ctx, func(response []byte) { s.write(ctx, opening, response) })
		// The client may use the ID again as soon as it learns of the end.
		s.operations.release(id, slot)
		s.conclude(ctx, id, failure)
	})
	return nil
}

// conclude sends an operation's last message: complete, or else error.
func (s *socket) conclude(ctx context.Context, id string, failure error) {
	last := message{Type: typeComplete, ID: id}
	if failure != nil {
		last.Type, last.Payload = typeError, encodeErrors(s.handler.present(ctx, failure))
	}
	s.send(ctx, last)
}
