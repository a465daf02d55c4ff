package transport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/gorilla/websocket"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/plaintext"
)

const subprotocol = "graphql-transport-ws"

type messageType string

const (
	typeInit      messageType = "connection_init"
	typeAck       messageType = "connection_ack"
	typePing      messageType = "ping"
	typePong      messageType = "pong"
	typeSubscribe messageType = "subscribe"
	typeNext      messageType = "next"
	typeError     messageType = "error"
	typeComplete  messageType = "complete"
)

// The protocol's close codes.
const (
	closeBadRequest       = 4400
	closeUnauthorized     = 4401
	closeForbidden        = 4403
	closeWrongSubprotocol = 4406
	closeInitTimeout      = 4408
	closeDuplicateID      = 4409
	closeRepeatedInit     = 4429
	closeServerError      = 4500
)

// maxReasonBytes is the room that a close frame has for its reason.
const maxReasonBytes = 123

type message struct {
	Type    messageType     `json:"type"`
	ID      string          `json:"id"`
	Payload json.RawMessage `json:"payload"`
}

// parseMessage reads a message from a client, and checks its shape.
func parseMessage(data []byte) (message, error) {
	var m message
	if !utf8.Valid(data) || json.Unmarshal(data, &m) != nil {
		return m, closeWith(closeBadRequest, `a message must be a JSON object in UTF-8, with strings for "type" and "id"`)
	}
	if string(m.Payload) == "null" {
		m.Payload = nil
	}
	if m.Payload != nil && m.Payload[0] != '{' {
		return m, closeWith(closeBadRequest, `a message's "payload" must be an object`)
	}
	switch m.Type {
	case typeInit, typePing, typePong:
	case typeSubscribe, typeComplete:
		if m.ID == "" {
			return m, closeWith(closeBadRequest, `a %s message needs an "id"`, m.Type)
		}
	default:
		return m, closeWith(closeBadRequest, "a client cannot send a message of type %q", m.Type)
	}
	return m, nil
}

// opening encodes a message up to its payload, which is the same for all of an operation's events.
func (m message) opening() []byte {
	opening := fmt.Appendf(nil, `{"type":"%s"`, m.Type)
	if m.ID != "" {
		id, _ := json.Marshal(m.ID) // Every string has a JSON form.
		opening = append(append(opening, `,"id":`...), id...)
	}
	return opening
}

// appendMessage copies the payload as it is, since every event would otherwise be scanned twice.
func appendMessage(frame, opening, payload []byte) []byte {
	frame = append(frame, opening...)
	if payload != nil {
		frame = append(append(frame, `,"payload":`...), payload...)
	}
	return append(frame, '}')
}

func closeWith(code int, format string, args ...any) error {
	return &websocket.CloseError{Code: code, Text: fmt.Sprintf(format, args...)}
}

// closeFrame tells the client why ctx ended.
func (s *socket) closeFrame(ctx context.Context) []byte {
	cause := context.Cause(ctx)
	if protocol, ok := errors.AsType[*websocket.CloseError](cause); ok {
		return formatClose(protocol.Code, protocol.Text)
	}
	refusal := s.handler.public(ctx, cause)
	code := closeForbidden
	switch {
	case refusal == errShuttingDown || refusal == errConnectionLost:
		code = websocket.CloseGoingAway
	case refusal.Code == fault.Unavailable: // Nothing is known against the token.
		code = websocket.CloseTryAgainLater
	case refusal.Code == fault.Internal:
		code = closeServerError
	}
	return formatClose(code, string(refusal.Code)+": "+refusal.Message)
}

func formatClose(code int, reason string) []byte {
	return websocket.FormatCloseMessage(code, plaintext.Head(reason, maxReasonBytes))
}
