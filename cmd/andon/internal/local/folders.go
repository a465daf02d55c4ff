package local

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"

	"github.com/andon/andon/internal/base/atomicfile"
)

// What the default data folder holds beside a server's data.
const (
	// runsFolder has the files of the runs that workers are doing.
	runsFolder = "runs"
	// othersFolder has a file for each other data folder that this user has served from.
	othersFolder = "other-folders"
)

// RunsDir returns where workers keep their runs' files.
func RunsDir() (string, error) {
	dir, err := DefaultDir()
	return filepath.Join(dir, runsFolder), err
}

// SpareRunsDir is [RunsDir] for a user who has no home to write to, as a service's may not.
func SpareRunsDir() (string, error) {
	dir := spareDir()
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	// Anybody could have made it.
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || !isPrivate(info) {
		return "", fmt.Errorf("%s is not a private folder of this user's", dir)
	}
	return filepath.Join(dir, runsFolder), nil
}

func spareDir() string { return filepath.Join(os.TempDir(), fmt.Sprint("andon-", os.Getuid())) }

// NoteDataFolder has [DataFolders] list the folder of a file from now on, for as long as the file is there.
func NoteDataFolder(file string) error {
	dir, err := DefaultDir()
	if err == nil {
		file, err = filepath.Abs(file)
	}
	if err == nil {
		var folder string
		folder, err = filepath.EvalSymlinks(filepath.Dir(file))
		file = filepath.Join(folder, filepath.Base(file))
	}
	if err != nil || filepath.Dir(file) == dir {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, othersFolder), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, othersFolder, fmt.Sprintf("%.8x", sha256.Sum256([]byte(file)))), []byte(file), 0o600)
}

// DataFolders lists the data folders that this user's programs must not see. Not all need exist.
func DataFolders() (folders []string) {
	if dir, err := DefaultDir(); err == nil {
		folders = append(folders, dir)
	}
	if self, err := user.Current(); err == nil && self.HomeDir != "" { // HOME may be unset, or point elsewhere.
		folders = append(folders, filepath.Join(self.HomeDir, defaultName))
	}
	for _, dir := range slices.Clone(folders) {
		notes, _ := os.ReadDir(filepath.Join(dir, othersFolder)) // Most users have none.
		for _, note := range notes {
			file, _ := os.ReadFile(filepath.Join(dir, othersFolder, note.Name()))
			if _, err := os.Lstat(string(file)); err == nil {
				folders = append(folders, filepath.Dir(string(file)))
			}
		}
	}
	if dir := os.Getenv("ANDON_DATA"); dir != "" {
		dir, _ = filepath.Abs(dir) // With no working folder, no program starts either.
		folders = append(folders, dir)
	}
	if info, err := os.Lstat(spareDir()); err == nil && info.IsDir() && isPrivate(info) {
		folders = append(folders, spareDir())
	}
	return folders
}

// ReadableDataFolder returns one of [DataFolders] that this process can read and that holds a server's data or a token, or "".
func ReadableDataFolder() string {
	for _, dir := range DataFolders() {
		entries, _ := os.ReadDir(dir)
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != runsFolder && e.Name() != othersFolder }) {
			return dir
		}
	}
	return ""
}
