// Command generate writes the client's generated.go. It runs genqlient between two steps of its
// own, since genqlient takes most options one field at a time, and exports more than we mean to keep.
package main

import (
	"fmt"
	"go/format"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// The input and the output that genqlient.yaml names.
const annotatedFile, generatedFile = "annotated.graphql", "generated.go"

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	operations, err := annotate("../graph/schema/*.graphql", "operations/*.graphql")
	if err != nil {
		return err
	}
	if err := os.WriteFile(annotatedFile, []byte(operations), 0o644); err != nil {
		return err
	}
	defer func() { _ = os.Remove(annotatedFile) }()
	if out, err := exec.Command("go", "tool", "genqlient").CombinedOutput(); err != nil { //nolint:noctx // Nothing cancels a generator.
		return fmt.Errorf("genqlient: %w\n%s", err, out)
	}
	source, err := os.ReadFile(generatedFile)
	if err != nil {
		return err
	}
	trimmed, err := format.Source([]byte(trim(string(source))))
	if err != nil {
		return err
	}
	return os.WriteFile(generatedFile, trimmed, 0o644)
}

// trim removes the getters, turns each enum's list into a function, and opens comments with the type's name.
func trim(source string) string {
	var (
		getter = regexp.MustCompile(`(?m)^// Get\w+ returns .*\nfunc \(v \*\w+\) Get\w+\(\) .*\{(?: return .* |\n.*\n)\}\n`)
		list   = regexp.MustCompile(`(?m)^var All(\w+) = (\[\]\w+\{[^}]*\})`)
		// A type's comment is genqlient's preamble, if it has one, and then its description.
		comment = regexp.MustCompile(`(?m)^(?:// \w+ includes the .*\n.*\n//\n)?// (.)(.*\n(?://.*\n)*)type ([A-Z]\w*) `)
	)
	source = getter.ReplaceAllString(source, "")
	source = list.ReplaceAllString(source, "// ${1}Values returns every [$1] that this package knows.\nfunc ${1}Values() []$1 {\nreturn $2\n}")
	return comment.ReplaceAllStringFunc(source, func(match string) string {
		parts := comment.FindStringSubmatch(match)
		return fmt.Sprintf("// %s is %s%stype %[1]s ", parts[3], strings.ToLower(parts[1]), parts[2])
	})
}
