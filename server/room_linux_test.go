package server_test

import (
	"crypto/rand"
	"database/sql"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
	"github.com/andon/andon/server"
)

// smallDisk mounts a file system that PostgreSQL's user can reach too.
func smallDisk(t *testing.T) string {
	t.Helper()
	folder := Must(os.MkdirTemp("", "andon-disk-"))(t) //nolint:usetesting // Other users cannot enter a test's own folder.
	t.Cleanup(func() { require.NoError(t, os.Remove(folder)) })
	if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, "size=32m"); err != nil {
		t.Skip("this user cannot mount a file system: ", err)
	}
	t.Cleanup(func() { require.NoError(t, syscall.Unmount(folder, syscall.MNT_DETACH)) })
	return folder
}

// postgresIn returns the URL of a database whose files are all in a new folder.
func postgresIn(t *testing.T, folder string) string {
	t.Helper()
	address := testenv.OwnPostgres(t).URL
	admin := Must(sql.Open("postgres", address))(t)
	defer func() { require.NoError(t, admin.Close()) }()
	// Made by PostgreSQL, the folder has the owner that it insists on.
	Must(admin.ExecContext(t.Context(), "COPY (SELECT) TO PROGRAM 'mkdir "+folder+" && cat'"))(t)
	Must(admin.ExecContext(t.Context(), "CREATE TABLESPACE small LOCATION '"+folder+"'"))(t)
	Must(admin.ExecContext(t.Context(), "CREATE DATABASE small TABLESPACE small"))(t)
	database := Must(url.Parse(address))(t)
	database.Path = "small"
	return database.String()
}

func TestAFullDiskFailsReadinessAndDoctorUntilThereIsRoom(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		disk := smallDisk(t)
		w := NewWorld(t, backend, shop, func(d *Deployment) {
			if d.Config.Logger = slog.New(slog.DiscardHandler); backend == SQLite {
				d.Config.DataDir = filepath.Join(disk, "data")
			} else {
				d.Config.DatabaseURL = postgresIn(t, filepath.Join(disk, "data"))
			}
		})
		// The server keeps its verdict for a second.
		readiness := func(status int) (got answer) {
			require.Eventually(t, func() bool {
				got = call{route: "GET /readyz"}.to(t, w.Server)
				return got.status == status
			}, patience, 100*time.Millisecond)
			return got
		}
		doctor := func() server.Finding { return server.Diagnose(t.Context(), w.Deployment.Config)[0] }
		readiness(http.StatusOK)

		filler := Must(os.Create(filepath.Join(disk, "filler")))(t)
		_, err := io.Copy(filler, rand.Reader)
		require.ErrorIs(t, err, syscall.ENOSPC)
		require.NoError(t, filler.Close())
		require.Contains(t, readiness(http.StatusServiceUnavailable).body, "disk is full")
		require.False(t, doctor().OK)
		require.Contains(t, doctor().Detail, "disk is full")

		require.NoError(t, os.Remove(filler.Name()))
		readiness(http.StatusOK)
		require.True(t, doctor().OK, doctor().Detail)
		placeLarge(t, w, 1, mebibyte)
	})
}
