package wall

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// What a contained program can read. These are lists of what is shown, not of what is hidden,
// since nobody can name every place where credentials and sockets are kept.
var (
	systemFolders = strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /snap /nix/store /gnu/store
		/home/linuxbrew /var/lib/ca-certificates /var/lib/dpkg /var/cache/fontconfig`)
	// systemSecrets matter only to root, who owns them.
	systemSecrets = strings.Fields(`/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private /etc/kubernetes /etc/rancher`)

	// toolsAtHome are toolchains, and what coding agents are extended with. home.go has their settings.
	toolsAtHome = strings.Fields(`.asdf .bun/install/global .config/git/attributes .config/git/ignore
		.dotnet/sdk .npm-global .nvm .pyenv .rbenv .rustup .rvm .sdkman .volta .local/lib .local/pipx
		.local/share/claude .local/share/fnm .local/share/mise .local/share/pipx .local/share/uv/python .local/share/uv/tools
		.claude/agents .claude/commands .claude/local .claude/plugins .claude/skills .codex/packages .codex/skills .gemini/extensions`)
	// toolVariables name more of a toolchain.
	toolVariables = strings.Fields(`ANDROID_HOME CONDA_PREFIX DOTNET_ROOT GOROOT JAVA_HOME NVM_DIR PYENV_ROOT RUSTUP_HOME VIRTUAL_ENV
		CARGO_HTTP_CAINFO CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS PIP_CERT REQUESTS_CA_BUNDLE SSL_CERT_DIR SSL_CERT_FILE`)

	// cachesAtHome are kept from one program to the next. The rest of a home folder is thrown away.
	cachesAtHome = strings.Fields(`.bun/install/cache .cache/go .cache/go-build .cache/ms-playwright .cache/node .cache/pip .cache/pnpm .cache/pypoetry
		.cache/uv .cache/yarn .cargo/git .cargo/registry .gradle .m2/repository .npm .nuget/packages .yarn/berry`)
)

// containedLayout has the program's home and temporary folders in scratch.
func (w *Wall) containedLayout(cmd *exec.Cmd, paths Paths, scratch string) (layout, error) {
	workspace, err := workspaceOf(cmd)
	if err != nil {
		return nil, err
	}
	home, tmp := homeOf(cmd), entry{access: writable, source: filepath.Join(scratch, "tmp")}
	if slices.ContainsFunc([]string{home, "/tmp", "/usr"}, func(whole string) bool { return Within(whole, workspace) }) {
		return nil, fmt.Errorf("%s is too much to contain a program in; work in a project's folder, or pass --worktree", workspace)
	}
	files := layout{root: {access: hidden}, "/tmp": tmp, "/var/tmp": tmp}
	files[home] = entry{access: writable, source: cmp.Or(paths.Home.Dir, filepath.Join(scratch, "home"))}
	files.link(Lookup(cmd.Environ(), "HOME"), home)
	files[workspace] = entry{access: writable}
	self, _ := os.Executable() // It may lie in the workspace.
	if err := cmp.Or(files.apply(Paths{Hide: systemSecrets, Read: []string{self}}, paths, w.config.Paths), w.hidePrivate(files, workspace)); err != nil {
		return nil, err
	}
	for _, path := range toolsOf(cmd, home) {
		files.show(path)
	}
	for _, cache := range cachesAtHome {
		// Nothing is put inside a cache, where an earlier program may have left a link.
		path := filepath.Join(home, cache)
		if files.accessAt(path) == hidden && !slices.ContainsFunc(files.paths(), func(other string) bool { return Within(other, path) }) {
			files[path] = entry{access: writable, source: filepath.Join(w.config.Caches, strings.ReplaceAll(cache[1:], "/", "-"))}
		}
	}
	return files, nil
}

// toolsOf lists what a program needs to read, each folder before what is in it.
func toolsOf(cmd *exec.Cmd, home string) []string {
	environ, tools := cmd.Environ(), slices.Clone(systemFolders)
	for _, name := range toolsAtHome {
		tools = append(tools, filepath.Join(home, name))
	}
	for _, name := range toolVariables {
		tools = append(tools, Lookup(environ, name))
	}
	for _, dir := range filepath.SplitList(Lookup(environ, "PATH")) {
		tools = append(tools, dir, installationOf(dir, home))
	}
	// The person who typed the command means the program to have the files that it names.
	for _, argument := range append([]string{cmd.Path}, cmd.Args[1:]...) {
		if info, err := os.Stat(argument); err == nil && info.Mode().IsRegular() {
			tools = append(tools, argument)
		}
	}
	tools = slices.DeleteFunc(tools, func(path string) bool { return !filepath.IsAbs(path) })
	slices.Sort(tools)
	return slices.Compact(tools)
}

// installationOf returns the folder that holds the libraries of a folder of programs, or "".
// One such as ~/.cargo or ~/.docker holds credentials too, and a project holds its own.
func installationOf(bin, home string) string {
	parent, _ := filepath.EvalSymlinks(filepath.Dir(filepath.Clean(bin)))
	if filepath.Base(parent) == "node_modules" || filepath.Base(bin) == "shims" {
		return parent
	}
	isShared := filepath.Dir(parent) == home && strings.HasPrefix(filepath.Base(parent), ".") || exists(parent, ".git")
	if filepath.Base(bin) == "bin" && !isShared && (exists(parent, "lib") || exists(parent, "libexec")) {
		return parent
	}
	return ""
}

// Within reports whether path is folder, or lies under it.
func Within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
