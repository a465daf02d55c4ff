package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// npmNotices covers every package that the dashboard depends on. The bundler's own list would
// leave out fonts, and what a package has compiled into itself.
func npmNotices(project string) ([]notice, error) {
	source, err := os.ReadFile(filepath.Join(project, "package-lock.json"))
	if err != nil {
		return nil, err
	}
	var lock struct {
		Packages map[string]struct {
			Version, License string
			Dev, DevOptional bool
		}
	}
	if err := json.Unmarshal(source, &lock); err != nil {
		return nil, fmt.Errorf("read %s's lock file: %w", project, err)
	}
	var notices []notice
	for _, folder := range slices.Sorted(maps.Keys(lock.Packages)) {
		locked, name := lock.Packages[folder], packageName(folder)
		// The bundlers put a few lines of their own into the build.
		if name == "" || (locked.Dev || locked.DevOptional) && name != "vite" && name != "rolldown" {
			continue
		}
		software := "npm: " + name + "@" + locked.Version
		found, err := readNotices(software, os.DirFS(filepath.Join(project, folder)), ".")
		if errors.Is(err, errNoLicence) && locked.License == "Unlicense" {
			found = []notice{{software, "package.json", "In the public domain, under the Unlicense."}}
		} else if err != nil {
			return nil, err
		}
		for _, n := range found {
			if name == "vite" { // The rest is about what runs during the build.
				n.text, _, _ = strings.Cut(n.text, "\n\n# Licenses of bundled dependencies")
			}
			notices = append(notices, n)
		}
	}
	return notices, nil
}

func packageName(folder string) string {
	parts := strings.Split(folder, "node_modules/")
	return parts[len(parts)-1]
}
