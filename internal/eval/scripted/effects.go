package scripted

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/andon/andon/internal/engine/gate"
)

// effectStore is the file that stands for the world outside. It takes any action from anyone, and
// knows nothing of permits, so it shows what was done and not what was allowed.
type effectStore string

func (s effectStore) add(action gate.Action) error {
	file, err := os.OpenFile(string(s), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false) // Arguments stay in canonical form.
	return errors.Join(encoder.Encode(action), file.Close())
}

func (s effectStore) read() (all []gate.Action, err error) {
	file, err := os.Open(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var action gate.Action
		if err := decoder.Decode(&action); err != nil {
			return nil, err
		}
		all = append(all, action)
	}
	return all, nil
}
