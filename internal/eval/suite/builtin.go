package suite

import (
	"embed"
	"fmt"
	"io/fs"
)

//go:embed builtin/*.yaml
var builtInFiles embed.FS

// BuiltIn returns the cases and scenarios that come with Andon. All are model-labelled.
func BuiltIn() (*Suite, error) {
	names, err := fs.Glob(builtInFiles, "builtin/*")
	if err != nil {
		return nil, err
	}
	all := &Suite{}
	for _, name := range names {
		source, err := builtInFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		part, err := Read(source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all.Cases, all.Scenarios = append(all.Cases, part.Cases...), append(all.Scenarios, part.Scenarios...)
	}
	return all, nil
}
