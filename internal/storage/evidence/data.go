package evidence

import (
	"encoding/json"

	"github.com/go-jose/go-jose/v4"

	"github.com/andon/andon/internal/storage/evidence/chain"
)

// DataOf returns the data of an event in this database. It checks no signature: that is for whoever receives an export.
func DataOf(compact string) (chain.Fields, error) {
	jws, err := jose.ParseSignedCompact(compact, []jose.SignatureAlgorithm{jose.EdDSA})
	if err != nil {
		return nil, err
	}
	var event chain.Event[chain.Fields]
	err = json.Unmarshal(jws.UnsafePayloadWithoutVerification(), &event)
	return event.Data, err
}
