// Package chain is the format of exported evidence, and its verifier. It needs no database and no network.
package chain

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"
)

const (
	// Version is the format that is written, and the only one that is read.
	Version = 1
	// HeadType is the "typ" in a head's protected header. An event has none, so neither can pass for the other.
	HeadType = "andon-head"
	// MaskedDigest is the field with the digest of an event's action, input, signal or artifacts, once their secrets are masked.
	MaskedDigest = "maskedDigest"
)

// Export is the whole chain of one subject.
type Export struct {
	Events []string `json:"events"`
	Head   string   `json:"head"`
	// Disclosures are texts, by their [Digest]. It is nil unless they were asked for.
	Disclosures map[string]string `json:"disclosures,omitzero"`
}

// Event is what an event signs.
type Event[Data any] struct {
	V       int    `json:"v"`
	Subject string `json:"subject"`
	// Seq counts from 1. Prev is the [Link] to the previous event, and empty for the first.
	Seq  int       `json:"seq"`
	Prev string    `json:"prev"`
	Type string    `json:"type"`
	At   time.Time `json:"at"`
	// Actor is the ID of the token that acted, or "system".
	Actor string `json:"actor"`
	// Person is who that token acted for, if anybody.
	Person Person `json:"person,omitzero"`
	Data   Data   `json:"data"`
}

// Person is someone who acted, by the name that they had then.
type Person struct {
	// ID is a user's. It is empty for the operating system's account on the server's own machine.
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
}

// Head is what a head signs: where a chain ended when it was exported.
type Head struct {
	V       int    `json:"v"`
	Subject string `json:"subject"`
	Count   int    `json:"count"`
	// Last is the [Link] to the last event, and empty if there is none.
	Last string    `json:"last"`
	At   time.Time `json:"at"`
}

// Link is the base64url SHA-256 of a JWS.
func Link(jws string) string {
	sum := sha256.Sum256([]byte(jws))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// Digest is the hex SHA-256 of a text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Fields is the data of an event of any type.
type Fields map[string]json.RawMessage

// Text returns a field that is a string, and otherwise "".
func (f Fields) Text(name string) string { return Field[string](f, name) }

// Field returns a field of any type.
func Field[T any](fields Fields, name string) (value T) {
	_ = json.Unmarshal(fields[name], &value) // A field that is absent, or of another type, reads as zero.
	return value
}

// Digests lists the digests that stand in for texts, which are the fields named "…Digest".
func (f Fields) Digests() (digests []string) {
	for name := range f {
		if strings.HasSuffix(name, "Digest") {
			digests = append(digests, f.Text(name))
		}
	}
	return digests
}
