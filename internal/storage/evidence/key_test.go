package evidence_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/evidence"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestReplicasThatStartTogetherInOneFolderShareOneKey(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	path := filepath.Join(folder, "signing.pem")
	keys := Race(8, func(int) string {
		key, err := evidence.LoadKey(path)
		return string(key) + Code(key, err)
	})
	require.Equal(t, map[string]int{string(Must(evidence.LoadKey(path))(t)): 8}, keys)
	require.Len(t, Must(os.ReadDir(folder))(t), 1)
}

func TestADamagedKeyIsRefusedAndNotReplaced(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "signing.pem")
	require.NoError(t, os.WriteFile(path, []byte("half a key"), 0o600))
	_, err := evidence.LoadKey(path)
	require.ErrorContains(t, err, "not an Ed25519 key")
	require.Equal(t, "half a key", string(Must(os.ReadFile(path))(t)))
}
