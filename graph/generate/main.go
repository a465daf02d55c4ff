// Command generate runs gqlgen, from the repository's root, for an executor that resolves one field at a time.
//
// By default gqlgen starts a goroutine for each resolver and each element of a list, so that one
// operation can take every core and connection, and any amount of stack. Its configuration can
// turn that off only for lists. It also parses the schema as the program starts, which every command would pay for.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/99designs/gqlgen/api"
	"github.com/99designs/gqlgen/codegen"
	"github.com/99designs/gqlgen/codegen/config"
)

type oneAtATime struct{}

func (oneAtATime) Name() string { return "oneAtATime" }

//nolint:unparam // The signature is gqlgen's.
func (oneAtATime) GenerateCode(data *codegen.Data) error {
	data.Config.Exec.WorkerLimit = 1
	for _, object := range data.Objects {
		object.DisableConcurrency = true
	}
	return nil
}

// parseOnFirstUse edits the generated file, since no setting or plugin reaches that part of gqlgen's template.
func parseOnFirstUse(path string) error {
	generated, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	code := string(generated)
	for _, edit := range [][2]string{
		{"var parsedSchema = gqlparser.MustLoadSchema(sources...)", "var parsedSchema = sync.OnceValue(func() *ast.Schema { return gqlparser.MustLoadSchema(sources...) })"},
		{"\treturn parsedSchema\n", "\treturn parsedSchema()\n"},
		{"\tparsedSchema,\n", "\tparsedSchema(),\n"},
		{"\t\"sync/atomic\"\n", "\t\"sync\"\n\t\"sync/atomic\"\n"},
	} {
		if strings.Count(code, edit[0]) != 1 {
			return fmt.Errorf("gqlgen no longer writes %q exactly once; bring parseOnFirstUse up to date", edit[0])
		}
		code = strings.Replace(code, edit[0], edit[1], 1)
	}
	return os.WriteFile(path, []byte(code), 0o600)
}

func main() {
	log.SetOutput(io.Discard) // gqlgen logs each field that needs a resolver.
	settings, err := config.LoadConfig("gqlgen.yml")
	if err == nil {
		err = api.Generate(settings, api.AddPlugin(oneAtATime{}))
	}
	if err == nil {
		err = parseOnFirstUse(settings.Exec.Filename)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
