// Package factoryschema holds the JSON Schema of the factory file, for editors.
// Andon reads the file with internal/definition, to which the tests hold the schema.
package factoryschema

import _ "embed"

// JSON is the schema, in draft 7, which editors know best.
//
//go:embed factory.schema.json
var JSON string
