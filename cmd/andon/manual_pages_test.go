package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const projectRoot = "../.."

// projectFiles returns the text of each of the project's own files that has one of the extensions, by its path.
func projectFiles(t *testing.T, extensions ...string) map[string]string {
	t.Helper()
	project, files := os.DirFS(projectRoot), map[string]string{}
	require.NoError(t, fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".venv", "node_modules", "dist", "testdata", "generated", "ent"}, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(extensions, path.Ext(name)):
			text, err := fs.ReadFile(project, name)
			files[name] = string(text)
			return err
		}
		return nil
	}))
	require.NotEmpty(t, files)
	return files
}

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(path.Join(projectRoot, name))
	require.NoError(t, err)
	return string(text)
}

// blocksOf returns the code blocks that are marked with a language.
func blocksOf(page, language string) (blocks []string) {
	for _, block := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}

func withoutBlocks(page string) string {
	return regexp.MustCompile("(?ms)^```.*?^```$").ReplaceAllString(page, "")
}

// anchorsOf names each heading as GitHub does.
func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(withoutBlocks(page), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	t.Parallel()
	pages, anchors := projectFiles(t, ".md"), map[string][]string{}
	for name, page := range pages {
		anchors[name] = anchorsOf(page)
	}
	var broken []string
	follow := func(from, file, anchor string) {
		if _, err := os.Stat(path.Join(projectRoot, file)); err != nil || anchor != "" && !slices.Contains(anchors[file], anchor) {
			broken = append(broken, from+" links to "+file+"#"+anchor)
		}
	}

	link := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	for name, page := range pages {
		for _, found := range link.FindAllStringSubmatch(withoutBlocks(page), -1) {
			file := name
			if found[1] != "" {
				file = path.Join(path.Dir(name), found[1])
			}
			follow(name, file, found[2])
		}
		if strings.HasPrefix(name, "docs/") && !strings.Contains(pages["README.md"], "("+name+")") {
			broken = append(broken, "README.md does not list "+name)
		}
	}
	mention := regexp.MustCompile(`(docs/[a-z/-]+\.md)#?([a-z-]*)`)
	for name, source := range projectFiles(t, ".go", ".graphql", ".yaml", ".yml", ".json", ".ts", ".tsx", ".sh") {
		if !strings.HasSuffix(name, "_test.go") { // A test that reads a missing page fails by itself.
			for _, found := range mention.FindAllStringSubmatch(source, -1) {
				follow(name, found[1], found[2])
			}
		}
	}
	require.Empty(t, broken)
}
