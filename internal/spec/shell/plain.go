package shell

import "slices"

// plainCommands only look or print, or set the shell's own state.
var plainCommands = []string{
	"cd|pwd|ls|tree|cat|zcat|head|tail|nl|wc|stat|file|du|df|diff|cmp|od|xxd|hexdump|strings|nm|readelf|basename|dirname|realpath|readlink",
	"grep|egrep|fgrep|rg|find|fd|sed|awk|jq|sort|uniq|cut|tr|paste|comm|column|fold|tac|rev|base64|md5sum|sha*sum|seq|expr|bc",
	"echo|printf|read|true|false|:|exit|break|continue|wait|test|[|sleep|which|whereis|where|type|unset", "command -v", "export *",
	"set -e|-u|-x|-eu|-ex|-euo|-eo|-euxo|-o|+e", "kill %*|$! $",

	"whoami|id|uname|nproc|lscpu|sw_vers|uptime|free|pgrep|lsof|ss|netstat|jobs", "hostname $",
	"date $", "date +*|-u|-I* $", "date -u +* $", "ps $", "ps -*|aux|ax", "curl",
	"* --version|-version|--help $", "node|npm|pnpm|yarn -v $", "brew list|info|deps", "conda list|info", "conda env list",

	"git status|diff|log|show|blame|grep|shortlog|describe|reflog|ls-files|ls-tree|ls-remote|rev-parse|rev-list|merge-base",
	"git cat-file|check-ignore|show-ref|show-branch|name-rev|for-each-ref|diff-tree|range-diff|cherry|count-objects",
	"git remote $", "git remote -v $", "git remote get-url|show origin|upstream", "git worktree list", "git submodule status",
	"git config --get|--list|-l", "git config *.* $", "git config --global|--local *.*|--list $",
	"gh pr|issue|run|repo|release|workflow|label list|view|diff|checks|status|watch", "gh api|search", "gh auth status $",
	"docker ps|images|logs|inspect|info|version|stats|top|port", "docker container|image|volume|network ls|inspect",
	"docker-compose ps|logs|config|ls|images|top|version",
}

// IsPlain reports whether a step is a well-known command that does nothing beyond what the trace
// tells of it: its files, its hazards and whether it wraps another.
func (s Step) IsPlain() bool { return slices.ContainsFunc(plainCommands, s.Is) }
