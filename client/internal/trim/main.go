// Command trim rewrites genqlient's output, so that the client exports only what it means to keep.
// It removes the getters, turns each enum's list into a function, and opens comments with the type's name.
package main

import (
	"fmt"
	"go/format"
	"os"
	"regexp"
	"strings"
)

func main() {
	for _, path := range os.Args[1:] {
		if err := rewrite(path); err != nil {
			fmt.Fprintln(os.Stderr, "trim:", err)
			os.Exit(1)
		}
	}
}

func rewrite(path string) error {
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	trimmed, err := format.Source([]byte(trim(string(source))))
	if err != nil {
		return err
	}
	return os.WriteFile(path, trimmed, 0o644)
}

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
