# A factory for coding agents: implement, test, review, each item on a git branch of its own.
# Before you apply a change to the policy, try it with `andon policy replay factory.yaml`.
format: 1
name: coding
# model: openai/NAME            # left out, it is the server's --model, or else fixed rules

agents:
  lead:
    instructions: Read the failure. Retry when your guidance would change the result. Otherwise pass it up.
  chief:
    instructions: Have the work redone if another approach could succeed. Otherwise ask a person.

supervisor: {agent: chief}      # asked second; after that, the work waits in `andon inbox`

workflows:
  build:
    supervisor: {agent: lead, limitPerPiece: 2}   # asked first, twice at most
    intakes: [implement, test]
    stations:
      implement:
        queue: coder            # served by `andon worker --queue coder`
        policy: coding
        produces: [branch]
        retries: 1              # after a crash or a lost worker, before anyone is asked
        next: test
        routes: [rescue/rework] # where chief can send what lead cannot mend
      test:
        queue: coder
        policy: coding
        requires: [branch]
        produces: [tests]
        checks:
          tests-pass: artifacts.tests == "pass"
        next: review
        routes: [implement]
      review:
        queue: coder
        policy: coding
        produces: [review]
        checks:
          approved: artifacts.review == "approved"
        next: done
        routes: [implement]
  rescue:
    intakes: [rework]
    stations:
      rework:
        queue: coder            # give this a queue of its own to use a stronger agent
        policy: coding
        produces: [branch]
        next: build/test

# For the tools of Claude Code, Codex and Gemini CLI. Under `andon worker --contain`, the wall holds
# whatever runs. Without it these rules only read text, which catches mistakes: a test that the
# agent writes can do whatever its user can.
policies:
  coding:
    onDeny: reject              # the agent is told why, and goes on
    askIn: conversation         # in your own Claude Code conversation, you answer in its prompt
    receiptWithin: 30m          # longer than any one command runs
    actions:
      # Shells and editors.
      Bash: &shell
        effect: local
        arguments: {type: object, required: [command], properties: {command: {type: string}}}
      run_shell_command: *shell
      Edit: &local {effect: local}
      Read: &read {effect: read}
      <<:
        - {MultiEdit: *local, Write: *local, NotebookEdit: *local, apply_patch: *local, replace: *local, write_file: *local,
           Monitor: *local, EnterWorktree: *local, ExitWorktree: *local, PowerShell: *local, write_stdin: *local}
        # Reading and searching.
        - {Glob: *read, Grep: *read, LS: *read, view_image: *read, read_file: *read, read_many_files: *read, list_directory: *read,
           glob: *read, grep_search: *read, WebFetch: *read, WebSearch: *read, google_web_search: *read}
        # The plans and helpers of Claude Code, Codex and Gemini CLI. A helper's calls are gated too.
        - {Agent: *read, Task: *read, Workflow: *read, ListAgents: *read, SendMessage: *read, Skill: *read, ToolSearch: *read,
           TaskCreate: *read, TaskGet: *read, TaskList: *read, TaskUpdate: *read, TaskStop: *read, TaskOutput: *read,
           BashOutput: *read, KillShell: *read, TodoWrite: *read, AskUserQuestion: *read, EnterPlanMode: *read, ExitPlanMode: *read,
           StructuredOutput: *read, ReportFindings: *read, ScheduleWakeup: *read, ReadNotifications: *read, CronList: *read}
        - {update_plan: *read, request_user_input: *read, tool_search: *read, spawn_agent: *read, send_input: *read,
           send_message: *read, followup_task: *read, wait_agent: *read, list_agents: *read, interrupt_agent: *read,
           resume_agent: *read, close_agent: *read, get_context_remaining: *read}
        - {write_todos: *read, update_topic: *read, ask_user: *read, invoke_agent: *read, activate_skill: *read, complete_task: *read,
           enter_plan_mode: *read, exit_plan_mode: *read, get_internal_docs: *read, read_background_output: *read,
           list_background_processes: *read, tracker_create_task: *read, tracker_update_task: *read, tracker_get_task: *read,
           tracker_list_tasks: *read, tracker_add_dependency: *read, tracker_visualize: *read}
      # The worker's proxy proposes this once for each host that a contained run reaches.
      connect:
        effect: read
        arguments: {type: object, required: [host, port], properties: {host: {type: string}, port: {type: integer}}}
      # Any other tool, such as an MCP server's, may act where no wall reaches.
      "*": {effect: write}

    rules:                      # deny beats ask, and ask beats allow
      - allow: contained || call.known
        guardian: false

      - deny: call.commands.exists(c, c.is(["andon|*/andon"])) || call.commands != [] && arguments.command.matches(r"\$\{?ANDON_\w*TOKEN")
        reason: An agent may not use Andon's own command or tokens.
      - deny: call.paths.exists(p, p.matches(r"(?i)(^|/)(\.andon|andon-run-[^/]*)(/|$)"))   # add your --data folder
        reason: An agent may not use Andon's data folder or a run's credential.
      - ask: effect == "write" || arguments.?isolation == optional.of("remote")
        reason: The tool may act outside the workspace, and outside any wall.

      # Inside the wall.
      - deny: contained && call.commands.exists(c, c.hazard == "publishes")
        reason: >
          Nothing is pushed or published from here. Commit your work: the worker puts it on the
          branch andon/CARD, and a person merges it.
      - deny: action == "connect" && arguments.host in ["play.googleapis.com", "ab.chatgpt.com"]
        reason: It only takes reports of usage.
      - ask: >
          action == "connect" && !(arguments.port == 443 && arguments.host in [
            "api.anthropic.com", "platform.claude.com", "console.anthropic.com",
            "api.openai.com", "auth.openai.com", "chatgpt.com",
            "generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "oauth2.googleapis.com",

            "proxy.golang.org", "sum.golang.org",
            "registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com",
            "pypi.org", "files.pythonhosted.org",
            "crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org",
            "repo.maven.apache.org", "repo1.maven.org", "maven.google.com", "dl.google.com",
            "services.gradle.org", "downloads.gradle.org", "plugins.gradle.org", "plugins-artifacts.gradle.org",
            "rubygems.org", "index.rubygems.org",
            "api.nuget.org", "globalcdn.nuget.org",
          ])
        reason: The host is not on the policy's list of model providers and package registries.

      # Without the wall. The first rule that matches gives the reason.
      - ask: '!contained && (action in ["WebFetch", "WebSearch", "google_web_search", "PowerShell", "write_stdin"] || has(arguments.ws))'
        reason: The tool may reach outside the workspace.
        effect: write
      - ask: '!contained && call.commands.exists(c, c.hazard in ["publishes", "sends"])'
        reason: It publishes or sends something.
        effect: write
      - ask: '!contained && (call.commands.exists(c, c.hazard == "discards") || arguments.?discard_changes == optional.of(true))'
        reason: It throws away work that is not committed.
        effect: write
      - ask: '!contained && call.commands.exists(c, c.hazard == "moves-refs")'
        reason: It moves or deletes a branch or a tag, which all worktrees share.
        effect: write
      - ask: '!contained && call.commands.exists(c, c.hazard == "skips-hooks")'
        reason: It skips git's hooks.
        effect: write
      - ask: >
          !contained && !call.reads.all(p, p.among(["*",
            "!.env", "!.env.*", "!*.env", "!.envrc", "!.dev.vars", "*.example", "*.sample", "*.template", "*.dist", ".env/bin",
            "!*.pem", "!*.key", "!*.p12", "!*.pfx", "!*.jks", "!*.keystore", "!id_rsa", "!id_ecdsa", "!id_ed25519", "!.ssh",
            "!.netrc", "!.pypirc", "!.git-credentials", "!credentials.json", "!service-account*.json", "!*.tfstate"]))
        reason: It reads a file that may hold keys or passwords.
      - ask: '!contained && !call.known'
        reason: What the command does cannot be known from its text.
        effect: write
      - ask: >
          !contained && !call.paths.all(p, p.among([".", "/tmp",
            "~/.claude/projects/*/*/tool-results", "~/.claude/projects/*/memory", "~/.claude/plans", "~/.codex/memories", "~/.gemini/tmp",
            "~/.claude/CLAUDE.md", "~/.claude/skills", "~/.claude/plugins", "~/.codex/skills", "~/.codex/plugins", "~/.gemini/skills", "~/.agents/skills",
            "~/go/pkg/mod", "~/.cargo/registry", "/usr/include", "/usr/lib", "/usr/share", "/usr/local/go", "!.andon"]))
        reason: It reaches outside the workspace, by its path or through a symbolic link.
      - ask: >
          !contained && !call.changes.all(p, p.among([".", "/tmp",
            "!.claude", "./.claude/worktrees/*", "!worktrees/*/.claude", "!.codex", "!.gemini", "!.mcp.json",
            "~/.claude/projects/*/memory", "~/.claude/plans", "~/.codex/memories", "~/.gemini/tmp/*/*/plans",
            "!.git", "!.githooks", "!.husky", "!.pre-commit-config.yaml", "!lefthook.y*ml", "!.andon"]))
        reason: It may change something outside the workspace, git's hooks, or the settings of git or of an agent.
        effect: write
      - ask: >
          !contained && call.assignments.exists(v,
            v.name.matches(r"^(CDPATH|HOME|SHELL|ENV|BASH\w*|\w*OPTS|PS4|PAGER|EDITOR|NODE_OPTIONS|GOFLAGS|HUSKY|SKIP|LEFTHOOK)$") ||
            v.name.matches(r"^(LD|DYLD|GH|XDG|DOCKER|PIP)_|(?i:^npm_config_|_proxy$|_index_url$)") ||
            v.name == "PATH" && !v.value.matches(r"^(/[^:]*/bin:)*\$PATH(:/[^:]*/bin)*$") ||
            v.name.startsWith("GIT_") && !(v.name + "=" + v.value in ["GIT_EDITOR=true", "GIT_PAGER=cat"]))
        reason: It sets a variable that changes what runs, or where it goes.
        effect: write
      - ask: >
          !contained && ("./**" in call.changes || call.commands.exists(c, c.wraps || c.name == "rm" && c.paths.exists(p,
            p.matches(r"^(\.|/tmp|\./\.claude/worktrees/[^/]*|~/.*/(plans|memory|memories))(/[*?.]+)?$|\*\*|\.(db|sqlite3?)$") &&
            !p.among(["__pycache__", "*.pyc", ".DS_Store", "*.orig", "*.tmp", "*.log", "/tmp/*.db"]))))
        reason: It may run, change or remove more than it shows.
        effect: write
      - ask: >
          !contained && call.commands.exists(c,
            c.is(["*/*|sh|bash|python|node|ruby|perl|php|tsx|bun|pnpm|yarn|make|just|cmake|ninja", "npx tsx|turbo", "go|cargo|npm|dotnet|coverage run"]) &&
            !c.is(["pnpm|yarn|bun|*/bin/pip* install|test"]) && ([c.name] + c.args).exists(word, word != "--release" && word.matches(
              r"(?i)^\S*(deploy|publish|release|push|upload|send|install|migrate|seed|reset|delete|destroy|purge|prune|flush|wipe|teardown|" +
              r"\b(ship|apply|drop|down|nuke|prod|production)(\b|_))[^/\s]*$")) ||
            c.code.matches(r"(?i)\b(rmtree|rmSync|unlink|os\.remove|rm\W+-r|rm_rf|(git|npm|cargo|docker)\W+(push|publish)|smtplib|dotenv)|" +
              r"\b((drop|truncate|alter) (table|database|schema)|delete from|insert into|update \S+ set|deleteMany|updateMany)|" +
              r"(requests|httpx|axios)\.(post|put|patch|delete)|method\W+(post|put|patch|delete)|['\x22/]\.env\b") ||
            c.args.exists(a, a == "--scan" || a.startsWith("--pastebin")))
        reason: By its name or its text, it publishes, deletes or reads secrets.
        effect: write
      # Add your own everyday commands here. "$" ends a command, and "..." repeats the word before it.
      # A program with a path is one of the project's scripts. The rules above still apply to all of these.
      - ask: >
          !contained && !call.commands.all(c, c.name.contains("/") && !c.is(["./mvnw|./gradlew|*/bin/pip*"]) || c.is([
            "cd|pwd|ls|tree|cat|head|tail|nl|wc|stat|file|du|df|diff|cmp|od|xxd|strings|basename|dirname|realpath|readlink",
            "grep|egrep|fgrep|rg|find|fd|sed|awk|jq|sort|uniq|cut|tr|paste|comm|column|tac|rev|base64|md5sum|sha*sum",
            "echo|printf|read|true|false|:|exit|break|continue|wait|test|[|sleep|which|where|type|unset", "command -v", "export *",
            "set -e|-u|-x|-eu|-ex|-euo|-eo|-euxo|-o|+e", "mkdir|rmdir|mktemp|touch|cp|mv|rm|tee|chmod",
            "seq|whoami|id|uname|nproc|uptime|free|pgrep|lsof|ss|netstat|jobs", "kill %*|$! $", "hostname $",
            "date $", "date +*|-u|-I* $", "date -u +* $", "ps $", "ps -*|aux|ax", "* --version|-version|--help $", "node|npm|pnpm|yarn -v $", "brew list|info|deps", "curl",

            "git status|diff|log|show|blame|grep|shortlog|describe|reflog|ls-files|ls-tree|ls-remote|rev-parse|rev-list|merge-base",
            "git cat-file|check-ignore|show-ref|for-each-ref|diff-tree|cherry|fetch|pull",
            "git add|rm|mv|restore|commit|branch|checkout|switch|stash|tag|merge|rebase|cherry-pick|revert|reset|clean|init",
            "git remote $", "git remote -v $", "git remote get-url|show origin|upstream", "git worktree list|add", "git submodule status",
            "git config --get|--list|-l", "git config *.* $", "git config --global|--local *.*|--list $",
            "gh pr|issue|run|repo|release|workflow|label list|view|diff|checks|status|watch", "gh api|search", "gh auth status $",
            "docker ps|images|logs|inspect|info|version|stats|top|port", "docker container|image|volume|network ls|inspect",
            "docker-compose ps|logs|config|ls|images|top|version",

            "go build|test|vet|fmt|generate|list|doc|version", "go mod tidy|download|verify|init|why|graph", "go run .|./*|*.go",
            "go env GO*", "go tool cover", "gofmt|goimports|golangci-lint|staticcheck",
            "cargo build|check|test|run|clippy|fmt|doc|bench|tree|metadata|clean", "cargo nextest run|list", "rustfmt",
            "dotnet build|test|restore|format|run", "swift build|test", "flutter|dart test|analyze|format", "rspec|rubocop|phpunit|phpstan",

            "python|node|ruby|perl|php|tsx|ts-node", "sh|bash *", "sh|bash -n|-x|-e *", "shellcheck", "pre-commit run",

            "npm|pnpm|yarn|bun ci|install $", "pnpm|yarn|bun install --frozen-lockfile|--no-frozen-lockfile $", "yarn $", "npm ls|list|view|outdated|audit $",
            "npm|pnpm|yarn|bun run|test|start|ls|list|view|why", "pnpm|yarn|bun dev|build|lint|check|format|typecheck|type-check|*:*|*.ts",
            "yarn workspace * test|build|lint|typecheck", "tsc|eslint|prettier|jest|vitest",
            "npx|pnpm|yarn tsc|tsgo|vue-tsc|svelte-check|eslint|biome|oxlint|prettier|jest|vitest|mocha|tsx|ts-node|vite",
            "npx|pnpm|yarn next|astro|turbo|playwright|prisma dev|build|check|lint|test|typecheck|generate|validate|format",

            "pytest|unittest|mypy|pyright|basedpyright|ty|pyrefly|ruff|black|isort|flake8|pylint|coverage|py_compile|compileall|venv",
            "uvx ruff|mypy|pyright|ty|black", "source|. *env*/bin/activate $", "pip|*/bin/pip* list|show|freeze|check",
            "*/bin/pip* install -r|-e requirements*.txt|. $", "uv pip list|show", "uv sync|lock|venv|tree", "poetry install $",

            "javac", "java -cp|*.java", "mvn|./mvnw clean|compile|test|test-compile|package|verify ...",
            "gradle|./gradlew clean|assemble*|build|check*|compile*|lint*|test*|*:build|*:check|*:compile*|*:test* ...",
            "cc|gcc|g++|clang|clang++|clang-format|clang-tidy|ctest", "cmake -S|-B|.|..|--build", "meson setup|compile|test",
            "make|ninja $", "make|ninja|just * ...",
          ]))
        reason: The command is not on the policy's list of everyday work.
        effect: write
