package chain

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-jose/go-jose/v4"

	"github.com/andon/andon/internal/base/plaintext"
)

// Keys are the public keys that a verifier trusts, by their IDs.
type Keys map[string]ed25519.PublicKey

// ReadKeys reads the Ed25519 public keys of a JSON Web Key Set.
func ReadKeys(file io.Reader) (Keys, error) {
	var set jose.JSONWebKeySet
	if err := json.NewDecoder(plaintext.NewReader(file)).Decode(&set); err != nil {
		return nil, fmt.Errorf("not a JSON Web Key Set: %w", err)
	}
	keys := Keys{}
	for _, key := range set.Keys {
		if public, ok := key.Key.(ed25519.PublicKey); ok {
			keys[key.KeyID] = public
		}
	}
	if len(keys) == 0 {
		return nil, errors.New("it holds no Ed25519 public key")
	}
	return keys, nil
}

// uncheckable is a JWS that may be sound, although this verifier with these keys cannot tell.
type uncheckable struct{ error }

// open checks a JWS of the given "typ", and only then decodes its payload.
func open[Payload any](keys Keys, compact, typ string) (*Payload, error) {
	jws, err := jose.ParseSignedCompact(compact, []jose.SignatureAlgorithm{jose.EdDSA})
	if other, ok := errors.AsType[*jose.ErrUnexpectedSignatureAlgorithm](err); ok {
		return nil, fmt.Errorf("its algorithm is %.20q, not EdDSA", other.Got)
	} else if err != nil || !isCanonical(compact) {
		return nil, errors.New("it is not a well-formed JWS")
	}
	header := jws.Signatures[0].Protected
	key, trusted := keys[header.KeyID]
	if !trusted {
		return nil, uncheckable{fmt.Errorf("its key %.50q is not in the key set", header.KeyID)}
	}
	signed, err := jws.Verify(key)
	if err != nil {
		return nil, errors.New("its signature does not match")
	}
	if got, _ := header.ExtraHeaders[jose.HeaderType].(string); got != typ {
		return nil, errors.New("it was signed as another kind of statement")
	}
	var format struct{ V int }
	if json.Unmarshal(signed, &format) != nil || format.V != Version {
		return nil, uncheckable{fmt.Errorf("its format is %d, and this version of Andon reads %d", format.V, Version)}
	}
	payload := new(Payload)
	if err := json.Unmarshal(signed, payload); err != nil {
		return nil, fmt.Errorf("its payload is malformed: %w", err)
	}
	return payload, nil
}

// isCanonical refuses the other spellings that base64 decoders forgive. One of those would keep
// its signature but change its link, and so put the blame on the next event.
func isCanonical(compact string) bool {
	for part := range strings.SplitSeq(compact, ".") {
		if raw, err := base64.RawURLEncoding.DecodeString(part); err != nil || base64.RawURLEncoding.EncodeToString(raw) != part {
			return false
		}
	}
	return true
}
