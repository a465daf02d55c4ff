package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	strictjson "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/andon/andon/graph/transport"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/gate"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
)

// request is a REST call whose caller is known and allowed.
type request[Body any] struct {
	// id is the path's.
	id             string
	idempotencyKey string
	body           Body
}

// endpoint is the only way to make a REST route, so none can lack a rule of access.
func endpoint[Body, Reply any](s *Server, needs access.Ability, handle func(context.Context, request[Body]) (Reply, error)) http.Handler {
	return endpointForAny(s, []access.Ability{needs}, handle)
}

func endpointForAny[Body, Reply any](s *Server, anyOf []access.Ability, handle func(context.Context, request[Body]) (Reply, error)) http.Handler {
	serve := func(w http.ResponseWriter, r *http.Request) (reply Reply, err error) {
		ctx, err := s.authenticate(r.Context(), r, r.Header.Get("Authorization"))
		if err != nil {
			return reply, err
		}
		call := request[Body]{id: r.PathValue("id"), idempotencyKey: r.Header.Get("Idempotency-Key")}
		body, err := s.readBody(ctx, w, r)
		if err != nil {
			return reply, err
		}
		if err := access.From(ctx).Require(r.Pattern, anyOf...); err != nil {
			return reply, err
		}
		if err := strictjson.Unmarshal(body, &call.body, strictjson.RejectUnknownMembers(true)); err != nil {
			return reply, explainJSON(err)
		}
		return handle(ctx, call)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if reply, err := serve(w, r); err != nil {
			s.refuse(w, r, err)
		} else {
			respond(w, http.StatusOK, jsonType, reply)
		}
	})
}

// readBody takes no body to be an empty object. The caller in ctx may lose its access while the body arrives.
func (s *Server) readBody(ctx context.Context, w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := s.allowance.ReadBody(ctx, http.MaxBytesReader(w, r.Body, int64(s.settings.Limits.BodyBytes)), r.ContentLength)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, s.errBodyTooLarge()
	} else if fault.As(err) != nil {
		return nil, err
	} else if err != nil {
		return nil, fault.New(fault.InvalidInput, "the body was cut short, or took more than %s to arrive; send it again", transport.ReadTimeout)
	}
	if err := s.engine.Tokens.Recheck(ctx); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return []byte("{}"), nil
	}
	return body, transport.CheckJSONDepth(body, s.settings.Limits.JSONDepth)
}

func (s *Server) errBodyTooLarge() error {
	return fault.New(fault.LimitExceeded, "the body is larger than the limit of %d bytes; send less", s.settings.Limits.BodyBytes)
}

// explainJSON names the place of a mistake, and none of our types.
func explainJSON(err error) error {
	mismatch, ok := errors.AsType[*strictjson.SemanticError](err)
	if !ok {
		return fault.New(fault.InvalidInput, "the body is not valid JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	field := strings.ReplaceAll(strings.TrimPrefix(string(mismatch.JSONPointer), "/"), "/", ".")
	switch {
	case field == "":
		return fault.New(fault.InvalidInput, "the body must be a JSON object")
	case errors.Is(err, strictjson.ErrUnknownName):
		return fault.New(fault.InvalidInput, "this route takes no field %.80q; check its spelling", field)
	default:
		return fault.New(fault.InvalidInput, "the field %.80q has the wrong type", field)
	}
}

// problem is RFC 9457's form of an error.
type problem struct {
	Title  string        `json:"title"`
	Status int           `json:"status"`
	Code   fault.Code    `json:"code"`
	Detail string        `json:"detail"`
	Faults []fault.Fault `json:"faults,omitempty"`
	Tell   string        `json:"tell,omitempty"`
}

func (s *Server) problemOf(ctx context.Context, err error) problem {
	refusal := s.engine.Public(ctx, err)
	status := refusal.Code.Status()
	return problem{Title: http.StatusText(status), Status: status, Code: refusal.Code, Detail: refusal.Message, Faults: refusal.Faults}
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	refusal := s.problemOf(r.Context(), err)
	if r.Pattern == attemptRoute {
		refusal.Tell = gate.TellRefusal(err)
	}
	if refusal.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if errors.Is(err, errOverloaded) {
		w.Header().Set("Retry-After", retryAfterSeconds)
	}
	respond(w, refusal.Status, problemType, refusal)
}

func respond[Body any](w http.ResponseWriter, status int, contentType string, body Body) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	// This writes as it goes, where encoding/json would first make a copy up to six times as long.
	_ = strictjson.MarshalWrite(w, body, jsonv1.DefaultOptionsV1()) // It fails only if the caller has gone.
	_, _ = io.WriteString(w, "\n")
}
