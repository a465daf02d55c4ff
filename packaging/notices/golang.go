package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// module is a Go module that is linked.
type module struct {
	dir string
	// folders are those of its linked packages and all above them, any of which may have a licence of its own.
	folders map[string]bool
}

// goNotices covers the standard library, and the modules that any system's binary links.
func goNotices(ctx context.Context) ([]notice, error) {
	modules := map[string]module{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		if err := addLinked(ctx, modules, system); err != nil {
			return nil, err
		}
	}
	var notices []notice
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		found, err := readNotices(name, os.DirFS(modules[name].dir), slices.Sorted(maps.Keys(modules[name].folders))...)
		if err != nil {
			return nil, err
		}
		notices = append(notices, found...)
		// The Go project has one licence, and not every installation of Go keeps a copy.
		if strings.HasPrefix(name, "golang.org/x/sys@") {
			for _, n := range found {
				notices = append(notices, notice{"The Go standard library and runtime", n.file, n.text})
			}
		}
	}
	return notices, nil
}

func addLinked(ctx context.Context, modules map[string]module, system string) error {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Version}}\t{{.Dir}}\t{{$.ImportPath}}{{end}}{{end}}"
	list := exec.CommandContext(ctx, "go", "list", "-deps", "-f", format, "./cmd/andon")
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOARCH=amd64", "GOOS="+system), os.Stderr
	packages, err := list.Output()
	if err != nil {
		return fmt.Errorf("list what is linked on %s: %w", system, err)
	}
	for line := range strings.Lines(string(packages)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		name, dir, inside := fields[0]+"@"+fields[1], fields[2], strings.TrimPrefix(fields[3], fields[0])
		if _, seen := modules[name]; !seen {
			modules[name] = module{dir, map[string]bool{".": true}}
		}
		for folder := path.Clean("." + inside); folder != "."; folder = path.Dir(folder) {
			modules[name].folders[folder] = true
		}
	}
	return nil
}
