package local

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/andon/andon/internal/base/atomicfile"
)

// loginsFolder has a private file for each server that this user has logged in to. It is in the data folder, which the wall hides.
const loginsFolder = "logins"

func loginFile(dir, url string) string {
	return filepath.Join(dir, loginsFolder, fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(strings.TrimSuffix(url, "/")))))
}

// SaveLogin keeps a token for one server.
func SaveLogin(dir string, login Endpoint) error {
	if err := os.MkdirAll(filepath.Join(dir, loginsFolder), 0o700); err != nil {
		return err
	}
	encoded, _ := json.Marshal(login) // Strings always encode.
	return atomicfile.Write(loginFile(dir, login.URL), append(encoded, '\n'), 0o600)
}

// FindLogin returns the token that is kept for a server, or "".
func FindLogin(dir, url string) (token string, err error) {
	encoded, err := os.ReadFile(loginFile(dir, url))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("cannot look for a login: %w", err)
	}
	var login Endpoint
	if json.Unmarshal(encoded, &login) != nil || login.Token == "" {
		return "", fmt.Errorf("%s is damaged; run `andon login` again, or `andon logout`", loginFile(dir, url))
	}
	return login.Token, nil
}

// ForgetLogin removes the token that is kept for a server.
func ForgetLogin(dir, url string) error { return os.Remove(loginFile(dir, url)) }
