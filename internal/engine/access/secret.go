package access

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/andon/andon/internal/base/domain"
)

// secretPrefix lets secret scanners recognise a leak.
const secretPrefix = "andon_"

func newSecret() string { return secretPrefix + rand.Text() + rand.Text() }

// hashOf needs no salt or stretching: secrets are long and random.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// NewCredential returns a credential for a run, and the hash to store on it.
func NewCredential(runID string) (secret, hash string) {
	secret = secretPrefix + runID + "." + rand.Text()
	return secret, hashOf(secret)
}

// IsCredential reports whether a secret has the form of a run credential.
func IsCredential(secret string) bool { return credentialRun(secret) != "" }

// credentialRun returns the run that a secret claims to be for, or "" if it is no run credential.
func credentialRun(secret string) string {
	runID, _, _ := strings.Cut(strings.TrimPrefix(secret, secretPrefix), ".")
	if domain.KindOfID(runID) != domain.RunID {
		return ""
	}
	return runID
}
