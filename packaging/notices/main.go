// Command notices writes the licences of all that the andon binary bundles.
// Run it from the repository's root, with the dashboard's packages installed.
package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
)

const (
	output   = "packaging/THIRD_PARTY_NOTICES.txt"
	preamble = `Third-party notices

The andon binary includes all or part of the software listed here. Each text is given
once, under the names of all that it applies to.

The source of a Go module is at the address that its name gives, and from
"go mod download NAME@VERSION". That of an npm package is from "npm pack NAME@VERSION".
This includes the modules under the Mozilla Public License 2.0.

"make notices" writes this file.
`
)

// notice is one licence file of one piece of software.
type notice struct{ software, file, text string }

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "notices:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	linked, err := goNotices(ctx)
	if err != nil {
		return err
	}
	bundled, err := npmNotices("web")
	if err != nil {
		return err
	}
	return os.WriteFile(output, []byte(render(slices.Concat(linked, bundled))), 0o644)
}

func render(notices []notice) string {
	var texts []string
	headings := map[string]string{}
	for _, n := range notices {
		if headings[n.text] == "" {
			texts = append(texts, n.text)
		}
		headings[n.text] += fmt.Sprintf("%s (%s)\n", n.software, n.file)
	}
	var page strings.Builder
	page.WriteString(preamble)
	rule := strings.Repeat("=", 80)
	for _, text := range texts {
		fmt.Fprintf(&page, "\n%s\n%s%[1]s\n\n%[3]s\n", rule, headings[text], text)
	}
	return page.String()
}
