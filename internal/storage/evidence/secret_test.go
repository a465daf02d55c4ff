package evidence_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/evidence"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestOnlyThePublicHalfOfAKeyIsInTheDatabase(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a w/code")
		w.Claim("coder").Complete("")
		key, cells := Must(evidence.LoadKey(filepath.Join(w.Deployment.Config.DataDir, "signing-key.pem")))(t), w.Dump()

		require.Contains(t, cells, string(key[ed25519.SeedSize:]))
		for _, secret := range [][]byte{key.Seed(), Must(x509.MarshalPKCS8PrivateKey(key))(t)} {
			for _, form := range []string{string(secret), hex.EncodeToString(secret), base64.RawStdEncoding.EncodeToString(secret), base64.RawURLEncoding.EncodeToString(secret)} {
				require.NotContains(t, cells, form)
			}
		}
	})
}
