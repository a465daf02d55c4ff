package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/document"
)

// warn tells of likely mistakes in what the server has accepted.
func (c call) warn(warnings ...string) {
	for _, warning := range warnings {
		c.progress(view.Line("Warning: %s", warning))
	}
}

// warnOfMissingFactories points out a name that may be misspelt. It is no error, since access may be
// given before its factory is made.
func (c call) warnOfMissingFactories(ctx context.Context, names []string) {
	if len(names) == 0 {
		return
	}
	var known []string
	for factory, err := range c.api.Factories(ctx) {
		if err != nil {
			return // Only the warning is lost.
		}
		known = append(known, factory.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			c.warn(fmt.Sprintf("no factory is named %q yet%s", name, document.Suggest(name, known)))
		}
	}
}
