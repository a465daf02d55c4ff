package compat

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// maxShown keeps the report of one renamed table readable.
const maxShown = 40

// Differ lists what the current snapshot of something breaks of a released one.
type Differ func(t *testing.T, released, current []byte) (breaks []string)

// Release is the folder of one release.
type Release string

// Archive is the folder that has one for each release.
type Archive string

// Freezing returns the release that "make freeze" is writing, if that is why the tests run.
func (a Archive) Freezing() (Release, bool) {
	version := os.Getenv("FREEZE_VERSION")
	return Release(filepath.Join(string(a), version)), version != ""
}

// Each runs a test for every release, in parallel.
func (a Archive) Each(t *testing.T, test func(t *testing.T, release Release)) {
	t.Helper()
	folders, err := filepath.Glob(filepath.Join(string(a), "v[0-9]*"))
	require.NoError(t, err)
	require.NotEmpty(t, folders, "%s has no release", a)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			test(t, Release(folder))
		})
	}
}

// Hold fails if this build's snapshot breaks any release's file of that name.
func (a Archive) Hold(t *testing.T, name string, snapshot []byte, diff Differ) {
	t.Helper()
	if release, ok := a.Freezing(); ok {
		release.Write(t, name, snapshot)
	}
	a.Each(t, func(t *testing.T, release Release) { release.Hold(t, name, snapshot, diff) })
}

// Hold fails if this build's snapshot breaks the release's file of that name.
func (r Release) Hold(t *testing.T, name string, snapshot []byte, diff Differ) {
	t.Helper()
	if breaks := diff(t, r.Read(t, name), snapshot); len(breaks) > 0 {
		t.Fatalf("this build breaks %d of the terms in %s; see docs/compatibility.md:\n%s",
			len(breaks), filepath.Join(string(r), name), strings.Join(breaks[:min(len(breaks), maxShown)], "\n"))
	}
}

// Read returns one of the release's files, unpacked if its name ends in ".gz".
func (r Release) Read(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(string(r), name))
	require.NoError(t, err)
	if filepath.Ext(name) == ".gz" {
		unpacked, err := gzip.NewReader(bytes.NewReader(content))
		require.NoError(t, err)
		content, err = io.ReadAll(unpacked)
		require.NoError(t, err)
	}
	return content
}

// Write adds a file to the release, packed if its name ends in ".gz". It replaces none.
func (r Release) Write(t *testing.T, name string, content []byte) {
	t.Helper()
	path := filepath.Join(string(r), name)
	require.NoFileExists(t, path, `only "make freeze" replaces a release`)
	if filepath.Ext(name) == ".gz" {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, err := packer.Write(content)
		require.NoError(t, err)
		require.NoError(t, packer.Close())
		content = packed.Bytes()
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, content, 0o644))
}
