package factory

import (
	"maps"
	"slices"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
)

// RequirePolicy refuses a name that is none of the factory's policies, and suggests a like one.
func (c *Current) RequirePolicy(name string) error {
	if policies := c.Definition.Policies; policies[name] == nil {
		return fault.New(fault.InvalidInput, "%s has no policy %.80q%s", c.Name, name, document.Suggest(name, slices.Sorted(maps.Keys(policies))))
	}
	return nil
}
