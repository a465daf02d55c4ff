package wall

import (
	"cmp"
	"os"
	"path/filepath"
)

// ownSSHSettings returns copies, in the scratch folder, of the files that ssh refuses unless they are root's or
// its user's. Inside a wall, root's files seem to be nobody's.
func (w *Wall) ownSSHSettings() (substitutes map[string]string, err error) {
	paths, _ := filepath.Glob("/etc/ssh/ssh_config.d/*") // The pattern is well formed.
	substitutes = map[string]string{}
	for _, path := range append(paths, "/etc/crypto-policies/back-ends/openssh.config", filepath.Join(os.Getenv("HOME"), ".ssh", "config")) {
		resolved, _ := filepath.EvalSymlinks(path)
		content, err := os.ReadFile(resolved)
		if err != nil || mayWrite(resolved) {
			continue
		}
		own, err := os.CreateTemp(w.config.Scratch, "ssh-")
		if err != nil {
			return nil, err
		}
		_, err = own.Write(content)
		if err := cmp.Or(err, own.Close()); err != nil {
			return nil, err
		}
		substitutes[resolved] = own.Name()
	}
	return substitutes, nil
}
