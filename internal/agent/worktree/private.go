package worktree

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// maxFileBytes bounds what is read into memory from a private directory.
const maxFileBytes = 256 << 20

// private is a git directory in which a program may have planted anything: a link that leads out,
// a pipe that never answers, a folder in place of a file. Names have forward slashes.
type private struct{ root *os.Root }

func (p private) has(name string) bool {
	_, err := p.root.Lstat(name)
	return err == nil
}

// open opens a regular file.
func (p private) open(name string) (*os.File, error) {
	file, err := p.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, fmt.Errorf("%s is not a regular file", file.Name())
	}
	return file, nil
}

// read returns a file's content, or nothing if it cannot be had.
func (p private) read(name string) string {
	file, err := p.open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	content, _ := io.ReadAll(io.LimitReader(file, maxFileBytes))
	return string(content)
}

// write renames a new file into place, whatever was there or in the way.
func (p private) write(name, content string, mode fs.FileMode) error {
	if err := p.mkdir(path.Dir(name)); err != nil {
		return err
	}
	next := ".next-" + rand.Text()
	file, err := p.root.OpenFile(next, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if info, missing := p.root.Lstat(name); missing == nil && info.IsDir() {
		err = errors.Join(err, p.root.RemoveAll(name))
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = p.root.Rename(next, name)
	}
	if err != nil {
		_ = p.root.Remove(next)
	}
	return err
}

func (p private) mkdir(name string) error {
	if name == "." {
		return nil
	}
	if err := p.mkdir(path.Dir(name)); err != nil {
		return err
	}
	if info, err := p.root.Lstat(name); err == nil && info.IsDir() {
		return nil
	}
	_ = p.root.Remove(name)
	return p.root.Mkdir(name, 0o755)
}

// files lists what lies below a folder, apart from folders, and follows no link.
func (p private) files(dir string) []string {
	if info, err := p.root.Lstat(dir); err != nil || !info.IsDir() {
		return nil
	}
	var names []string
	_ = fs.WalkDir(p.root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// replace makes name a copy of the file or folder of that name in dir, or removes it if there is
// none. Files keep their times: git trusts an index only for files that are older than it.
func (p private) replace(name, dir string) error {
	if err := p.root.RemoveAll(name); err != nil {
		return err
	}
	source := os.DirFS(dir)
	return fs.WalkDir(source, name, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := fs.ReadFile(source, name)
		if err != nil {
			return err
		}
		if err := p.write(name, string(content), 0o644); err != nil {
			return err
		}
		return p.root.Chtimes(name, info.ModTime(), info.ModTime())
	})
}
