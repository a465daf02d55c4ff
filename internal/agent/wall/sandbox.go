package wall

import "fmt"

// sandboxArguments are those of macOS's sandbox-exec, in whose profile a later rule wins.
// Paths are passed as parameters, so none can add a rule.
func sandboxArguments(files layout) (args []string) {
	profile := `(version 1)
(allow default)
(deny process-info* signal mach-priv-task-port)
(allow process-info* signal mach-priv-task-port (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
`
	for i, path := range files.needed() {
		var rules string
		switch own := files[path]; {
		case path == root || own.source != "":
			continue
		case own.access == hidden:
			// A program must be able to walk down to what is shown within.
			rules = "(deny file-read* file-write* (subpath %[1]s))\n(allow file-read-metadata (require-all (subpath %[1]s) (vnode-type DIRECTORY)))\n"
		case own.access == readOnly:
			rules = "(allow file-read* (subpath %[1]s))\n(deny file-write* (subpath %[1]s))\n"
		default:
			rules = "(allow file-read* file-write* (subpath %[1]s))\n(deny file-write-unlink (literal %[1]s))\n"
		}
		args = append(args, "-D", fmt.Sprintf("PATH%d=%s", i, path))
		profile += fmt.Sprintf(rules, fmt.Sprintf(`(param "PATH%d")`, i))
	}
	return append(args, "-p", profile)
}
