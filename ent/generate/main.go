// Command generate runs ent's generator, from ent's folder, for a client that only builds queries.
//
// The store writes rows and goose migrates. By default ent also generates builders that create,
// update and delete each entity, which are half of its output, and a migrator that links Atlas.
package main

import (
	"log"
	"slices"

	"entgo.io/ent/entc"
	"entgo.io/ent/entc/gen"
)

func main() {
	config := &gen.Config{
		Features: []gen.Feature{gen.FeatureModifier, gen.FeatureExecQuery},
		Hooks:    []gen.Hook{queriesOnly},
	}
	if err := entc.Generate("./schema", config, entc.TemplateDir("./template")); err != nil {
		log.Fatal(err)
	}
}

// queriesOnly generates twice. The tables' declarations in ./migrate, from which a test writes
// migrations, come first. The rest is generated as for views, which ent neither writes nor migrates.
func queriesOnly(next gen.Generator) gen.Generator {
	return gen.GenerateFunc(func(graph *gen.Graph) error {
		perEntity, perGraph := gen.Templates, gen.GraphTemplates
		gen.Templates, gen.GraphTemplates = nil, named(perGraph, "schema")
		if err := next.Generate(graph); err != nil {
			return err
		}

		for _, schema := range graph.Schemas {
			schema.View = true
		}
		graph.Storage.SchemaMode &^= gen.Migrate
		gen.Templates, gen.GraphTemplates = perEntity, named(perGraph, "base", "client", "tx", "mutation", "predicate")
		return next.Generate(graph)
	})
}

func named(templates []gen.GraphTemplate, names ...string) []gen.GraphTemplate {
	return slices.DeleteFunc(slices.Clone(templates), func(t gen.GraphTemplate) bool { return !slices.Contains(names, t.Name) })
}
