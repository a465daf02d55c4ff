package evidence

import (
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-jose/go-jose/v4"
)

// LoadKey reads the PKCS #8 signing key at path, and makes one if there is none.
func LoadKey(path string) (ed25519.PrivateKey, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := createKey(path, linkUnlessPresent); err != nil {
			return nil, fmt.Errorf("create the signing key: %w", err)
		}
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("read the signing key: %w", err)
	}
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(ed25519.PrivateKey); ok {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s is not an Ed25519 key; restore it, or move it away to have a new one made", path)
}

// RotateKey replaces the key at path with a new one, and returns the new one's ID.
func RotateKey(path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("no signing key to replace: %w", err)
	}
	if err := createKey(path, os.Rename); err != nil {
		return "", fmt.Errorf("replace the signing key: %w", err)
	}
	key, err := LoadKey(path)
	if err != nil {
		return "", err
	}
	return keyID(ed25519.PublicKey(key[ed25519.SeedSize:]))
}

// createKey puts only a finished file into place, so that a crash cannot leave half a key.
func createKey(path string, place func(finished, path string) error) error {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".key-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // By then the content is at path, or unwanted.
	if err := errors.Join(pem.Encode(file, &pem.Block{Type: "PRIVATE KEY", Bytes: der}), file.Sync(), file.Close()); err != nil {
		return err
	}
	return place(file.Name(), path)
}

// linkUnlessPresent keeps the key of a replica in the same folder that got there first.
func linkUnlessPresent(finished, path string) error {
	if err := os.Link(finished, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// keyID is the key's RFC 7638 thumbprint.
func keyID(key ed25519.PublicKey) (string, error) {
	thumbprint, err := (&jose.JSONWebKey{Key: key}).Thumbprint(crypto.SHA256)
	return base64.RawURLEncoding.EncodeToString(thumbprint), err
}
