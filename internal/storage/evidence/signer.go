package evidence

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"

	"github.com/go-jose/go-jose/v4"
)

// signer writes compact JWS whose header never changes. go-jose, which verifies them, would
// encode that header twice for each event, at nearly the cost of the signature itself.
type signer struct {
	key    ed25519.PrivateKey
	header string
}

// newSigner leaves typ out of the header if it is empty.
func newSigner(key ed25519.PrivateKey, keyID, typ string) signer {
	header, _ := json.Marshal(struct { // Strings always encode.
		Algorithm jose.SignatureAlgorithm `json:"alg"`
		KeyID     string                  `json:"kid"`
		Type      string                  `json:"typ,omitempty"`
	}{jose.EdDSA, keyID, typ})
	return signer{key: key, header: base64.RawURLEncoding.EncodeToString(header)}
}

func sign[Payload any](by signer, payload Payload) (string, error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return "", err
	}
	encoding := base64.RawURLEncoding
	jws := make([]byte, 0, len(by.header)+encoding.EncodedLen(len(body))+encoding.EncodedLen(ed25519.SignatureSize)+len(".."))
	jws = encoding.AppendEncode(append(append(jws, by.header...), '.'), body)
	signature := ed25519.Sign(by.key, jws)
	return string(encoding.AppendEncode(append(jws, '.'), signature)), nil
}
