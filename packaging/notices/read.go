package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

var errNoLicence = errors.New("it has no licence file, so it cannot be shipped")

// readNotices reads the licence files in some folders of a piece of software, which must have one.
func readNotices(software string, files fs.FS, folders ...string) ([]notice, error) {
	var notices []notice
	for _, folder := range folders {
		entries, err := fs.ReadDir(files, folder)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", software, err)
		}
		for _, entry := range entries {
			if entry.IsDir() || !isLicence(entry.Name()) {
				continue
			}
			file := path.Join(folder, entry.Name())
			text, err := fs.ReadFile(files, file)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", software, err)
			}
			notices = append(notices, notice{software, file, tidy(string(text))})
		}
	}
	if len(notices) == 0 {
		return nil, fmt.Errorf("%s: %w", software, errNoLicence)
	}
	return notices, nil
}

func isLicence(name string) bool {
	name = strings.ToLower(name)
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return slices.ContainsFunc([]string{"license", "licence", "unlicense", "copying", "copyright", "notice", "patents"}, starts) &&
		!slices.Contains([]string{".go", ".js", ".ts"}, path.Ext(name))
}

func tidy(text string) string {
	return strings.TrimRight(strings.TrimLeft(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), " \n")
}
