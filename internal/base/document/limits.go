package document

import (
	"fmt"

	"go.yaml.in/yaml/v4"

	"github.com/andon/andon/internal/base/fault"
)

// extent is how large a node would be with its aliases expanded.
type extent struct{ bytes, depth int }

// gauge measures each anchored node once, so the work is linear in the file
// however far its aliases would expand.
type gauge struct {
	doc      *Document
	maxBytes int
	anchored map[*yaml.Node]extent
}

func (d *Document) checkLimits(maxBytes int) error {
	g := gauge{doc: d, maxBytes: maxBytes, anchored: map[*yaml.Node]extent{}}
	_, err := g.measure(d.tree.Content[0])
	return err
}

func (g gauge) measure(node *yaml.Node) (extent, error) {
	if node.Kind == yaml.AliasNode {
		// An anchor comes before its aliases, so it is unmeasured only from inside.
		size, measured := g.anchored[node.Alias]
		if !measured {
			return size, g.doc.refuse(node.Line, node.Column, fmt.Sprintf("the alias *%s is inside the value that it stands for", node.Value))
		}
		return size, nil
	}
	size := extent{bytes: len(node.Value)}
	for _, child := range node.Content {
		inner, err := g.measure(child)
		if err != nil {
			return size, err
		}
		size.bytes += inner.bytes + 1 // The least punctuation that could set it apart.
		size.depth = max(size.depth, inner.depth)
		if size.bytes > g.maxBytes {
			return size, fault.New(fault.LimitExceeded, "%s is larger than the limit of %d bytes once its aliases are expanded", g.doc.name, g.maxBytes)
		}
	}
	if node.Kind != yaml.ScalarNode {
		size.depth++
	}
	if size.depth > maxDepth {
		return size, g.doc.tooDeep()
	}
	if node.Anchor != "" {
		g.anchored[node] = size
	}
	return size, nil
}

func (d *Document) tooDeep() error {
	return fault.New(fault.LimitExceeded, "%s is nested deeper than the limit of %d levels", d.name, maxDepth)
}
