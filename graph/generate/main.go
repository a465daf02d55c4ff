// Command generate runs gqlgen, from the repository's root, for an executor that resolves one field at a time.
//
// By default gqlgen starts a goroutine for each resolver and each element of a list, so that one
// operation can take every core and connection, and any amount of stack. Its configuration can
// turn that off only for lists.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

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

func main() {
	log.SetOutput(io.Discard) // gqlgen logs each field that needs a resolver.
	settings, err := config.LoadConfig("gqlgen.yml")
	if err == nil {
		err = api.Generate(settings, api.AddPlugin(oneAtATime{}))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
