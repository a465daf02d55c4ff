package shell_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// places lists a text's paths, cleaned, without the starting folder and the options themselves.
func places(t *testing.T, text string) string {
	t.Helper()
	var cleaned []string
	for _, file := range parse(t, text).Paths {
		if file = path.Clean(file); file != "." && !strings.HasPrefix(file, "-") {
			cleaned = append(cleaned, file)
		}
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(cleaned))), " ")
}

func TestPathsFollowTheShellFromFolderToFolder(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"cd a && cat ../b":          "a b",
		"cd a && cd b && cat c > d": "a a/b a/b/c a/b/d",
		"cd a; cat ../b":            "../b a b",
		"cd a || cat ../b":          "../b a b",
		"! cd a && cat ../b":        "../b a b",
		"cd a && ls; cat ../b":      "../b a b",
		"cd a | ls && cat ../b":     "../b a b",
		"(cd a && ls) && cat b":     "a b",
		"cd a > b":                  "a b",
		"cd /x && cat b":            "/x /x/b",
		"cd && cat b":               "~ ~/b",
		"cd - && cat /b":            "/b ~",
		"while ls; do cd ..; done":  ".. ~",
		"sh -c 'cd a && cat b'":     "a ~ ~/b",
		"make -C a ../b":            "../b a b",
	} {
		require.Equal(t, want, places(t, text), text)
	}
}

func TestPathsAreTheArgumentsThatMayNameFiles(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"a b --c=/d -e/f @/g":                    "/d /f /g @/g b",
		"A=/b:/c ./d < e 2> /dev/null":           "/b /c d e",
		"echo /a /b*":                            "/b*",
		"grep -rn -A 3 /a b --exclude-dir=.git":  "b",
		"grep -ie /a /b":                         "/b",
		"grep --reg=/a /b":                       "/b",
		"grep -f /a /b":                          "/a /b",
		"grep -- -e /a":                          "/a",
		"rg --files /a":                          "/a",
		"sed -n /a/p b":                          "b",
		"find a -not -path './.git/*' -newer /b": "/b a",
		"git commit -am /a -F /b":                "/b",
		"cp /dev/null a; mv a /dev/null":         "/dev/null a",
	} {
		require.Equal(t, want, places(t, text), text)
	}
}

func TestCommandsThatRunCodeFromTheirArguments(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"bash -lc ls", "env ls", "xargs ls", `find -- . -exec ls {} +`, "rg --pre=a b", "git rebase -ix a", "git rebase --exe a",
		"go test --exec=a", "printf -v A b", `awk '{print > "a"}'`, `awk 'BEGIN{system("a")}'`, "awk -f a",
		"sed 1e", "sed 'w a'", "sed s/a/b/e", "sed 's/a/b/w c'", "sed -n -e p -e '$r a'", "sed --expr='1e a'", "sed -f a",
		"sed -i '' 'W a'", "sed -iep 'w a'", "sed '/a/{p;e b\n}'", "sed 's/[/]/p;s/w a/b/'", "sed 's/[]/]/p;s/w a/b/'", "sed 'a b\nw c'",
	} {
		require.True(t, parse(t, text).Commands[0].Wraps, text)
	}
	for _, text := range []string{
		"timeout 5 ls", "find . -name a", "rg --pretty a", "git rebase -i a", `awk -F: 'NR>1 {print $1}'`,
		"sed -n '1,20p;$p'", "sed -i.bak 's/we/e/g' w", "sed -E 's|[^|]*|w|'", "sed -n '/a/,/e/{/w/!p}'", "sed '3a we are'", "sed -i '' 1d a",
	} {
		require.False(t, parse(t, text).Commands[0].Wraps, text)
	}
	require.NotEmpty(t, parse(t, strings.Repeat("eval env ", 5000)+"ls").Unknown)
}

func TestShapes(t *testing.T) {
	t.Parallel()
	for shape, texts := range map[string]struct{ fit, unfit []string }{
		"git status|diff": {
			fit:   []string{"git diff a", "git --no-pager -C a status"},
			unfit: []string{"git", "git push", "git -C status push", "git -c a=b status", "./git status", "'git status'"},
		},
		"python* *.py":   {fit: []string{"python3 a/b.py.py c"}, unfit: []string{"python -ca.py", "python a.pyc", "python 'a b.py'"}},
		"npm ci $":       {fit: []string{"npm ci"}, unfit: []string{"npm ci -g"}},
		"make test* ...": {fit: []string{"make -j4 test tests -k"}, unfit: []string{"make", "make test deploy", "make test=a"}},
		"":               {unfit: []string{"a", "> a"}},
	} {
		for _, text := range texts.fit {
			require.True(t, parse(t, text).Commands[0].Is(shape), "%s is %s", text, shape)
		}
		for _, text := range texts.unfit {
			require.False(t, parse(t, text).Commands[0].Is(shape), "%s is %s", text, shape)
		}
	}
}
