# A factory for coding agents: implement, test, review, each ticket on a git branch of its own.
# `andon worker --agent NAME` serves all three stations, and knows each by what it produces.
# Before you apply a change to the policy, try it with `andon policy replay factory.yaml`.
format: 1
name: coding
# model: openai/NAME            # the supervisors'; left out, it is the server's --model, or else fixed rules
loopLimit: 10                   # leaves you room to send work back, once the supervisors have had their turns

agents:
  rework:                       # sends failed tests and refused reviews back, with the output or the reasons
    model: rules
    prefer: [HANDOFF, ESCALATE]
  lead:
    instructions: Read the failure. Retry when your guidance would change the result. Otherwise pass it up.
  chief:
    instructions: Pause the order if its other tickets would fail in the same way. Otherwise ask a person.

supervisor: {agent: chief}      # asked last; after that, the work waits in `andon inbox`

workflows:
  build:
    supervisor: {agent: lead, limitPerPiece: 3}   # lead and rework have three turns at a ticket between them
    specialists: {checks: rework, evaluation: rework}
    intakes: [implement]
    stations:
      implement:
        queue: coder            # served by `andon worker --queue coder`
        policy: coding
        produces: [branch]      # the agent does the ticket
        timeout: 2h
        silence: 20m            # with no output and no action; twice what Claude Code lets one command take
        retries: 1              # after a crash or a lost worker, before anyone is asked
        next: test
      test:
        queue: coder
        policy: coding
        requires: [branch]
        produces: [tests]       # the worker runs the project's tests, or its --test COMMAND
        checks:
          tests-pass: artifacts.tests == "pass"
        timeout: 2h
        silence: 30m            # raise it if your tests print nothing for longer
        retries: 1
        next: review
        routes: [implement]
      review:
        queue: coder            # give this a queue of its own to have another agent review
        policy: coding
        produces: [review]      # the agent reads the change, and approves or refuses it
        checks:
          approved: artifacts.review == "approved"
        timeout: 1h
        silence: 20m
        retries: 1
        next: done
        routes: [implement]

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
      - deny: contained && "publishes" in call.hazards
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
      - ask: '!contained && ("publishes" in call.hazards || "sends" in call.hazards)'
        reason: It publishes or sends something.
        effect: write
      - ask: '!contained && ("discards" in call.hazards || arguments.?discard_changes == optional.of(true))'
        reason: It throws away work that is not committed.
        effect: write
      - ask: '!contained && "moves-refs" in call.hazards'
        reason: It moves or deletes a branch or a tag, which all worktrees share.
        effect: write
      - ask: '!contained && "skips-hooks" in call.hazards'
        reason: It skips git's hooks.
        effect: write
      - ask: >
          !contained && !(call.reads + call.changes).all(p, p.among(["*",
            "!.env", "!.env.*", "!*.env", "!.envrc", "!.dev.vars", "*.example", "*.sample", "*.template", "*.dist", ".env/bin",
            "!*.pem", "!*.key", "!*.p12", "!*.pfx", "!*.jks", "!*.keystore", "!id_rsa", "!id_ecdsa", "!id_ed25519", "!.ssh",
            "!.netrc", "!.pypirc", "!.git-credentials", "!credentials.json", "!service-account*.json", "!*.tfstate"]))
        reason: It reads or changes a file that may hold keys or passwords.
      - ask: '!contained && !call.known'
        reason: What the command does cannot be known from its text.
        effect: write
      - ask: >
          !contained && !call.reads.all(p, p.among([".", "/tmp",
            "~/.claude/projects/*/*/tool-results", "~/.claude/projects/*/memory", "~/.claude/plans", "~/.codex/memories", "~/.gemini/tmp",
            "~/.claude/CLAUDE.md", "~/.claude/skills", "~/.claude/plugins", "~/.codex/skills", "~/.codex/plugins", "~/.gemini/skills", "~/.agents/skills",
            "~/go/pkg/mod", "~/.cargo/registry", "site-packages", "/usr/include", "/usr/lib", "/usr/share", "/usr/local/go", "/usr/local/lib", "!.andon"]))
        reason: It reads outside the workspace.
      - ask: >
          !contained && !call.changes.all(p, p.among([".", "/tmp",
            "!.claude", "./.claude/worktrees/*", "!worktrees/*/.claude", "!.codex", "!.gemini", "!.mcp.json",
            "~/.claude/projects/*/memory", "~/.claude/plans", "~/.codex/memories", "~/.gemini/tmp/*/*/plans",
            "!.git", "!.githooks", "!.husky", "!.pre-commit-config.yaml", "!lefthook.y*ml", "!.andon"]))
        reason: It may change something outside the workspace, git's hooks, or the settings of git or of an agent.
        effect: write
      - ask: '!contained && "steers" in call.hazards'
        reason: It sets a variable that changes what runs, or where it goes.
        effect: write
      - ask: '!contained && ("sweeps" in call.hazards || call.commands.exists(c, c.wraps))'
        reason: It may run, change or remove more than it shows.
        effect: write
      - ask: '!contained && "alarms" in call.hazards'
        reason: By its name or its text, it publishes, deletes or reads secrets.
        effect: write
      # Add your own everyday commands here. "$" ends a command, and "..." repeats the word before it.
      # A plain command only looks, as ls, grep and git log do. A program with a path is one of the project's scripts.
      # The rules above still apply to all of these.
      - ask: >
          !contained && ("installs" in call.hazards || !call.commands.all(c, c.plain || c.name.contains("/") && !c.is(["./mvnw|./gradlew|*/bin/pip*"]) || c.is([
            "git add|rm|mv|restore|commit|branch|checkout|switch|stash|tag|merge|rebase|cherry-pick|revert|reset|clean|init|apply|fetch|pull",
            "git worktree add", "mkdir|rmdir|mktemp|touch|cp|mv|rm|tee|chmod|patch|apply_patch",
            "python|node|ruby|perl|php|tsx|ts-node", "sh|bash *", "sh|bash -n|-x|-e *", "shellcheck", "pre-commit run",

            "go build|test|vet|fmt|generate|list|doc|version", "go mod tidy|download|verify|init|why|graph", "go run .|./*|*.go",
            "go env GO*", "go tool cover", "gofmt|goimports|golangci-lint|staticcheck",
            "cargo build|check|test|run|clippy|fmt|doc|bench|tree|metadata|clean", "cargo nextest run|list", "rustc|rustfmt",

            "npm|pnpm|yarn|bun ci|install|i|run|test|start|ls|list|view|why|outdated", "yarn $", "npm|pnpm audit|pack $",
            "pnpm|yarn|bun dev|build*|test*|lint*|generate*|check|format|typecheck|type-check|*:*|*.ts", "yarn workspace * test|build|lint|typecheck",
            "tsc|eslint|prettier|jest|vitest|mocha", "deno test|check|lint|fmt|doc|task",
            "npx|pnpm|yarn tsc|tsgo|vue-tsc|svelte-check|eslint|biome|oxlint|oxfmt|prettier|jest|vitest|mocha|tsx|ts-node|vite",
            "npx|pnpm|yarn next|astro|turbo|playwright|prisma dev|build|check|lint|test|typecheck|generate|validate|format",

            "pytest|unittest|doctest|tox|nox|mypy|pyright|basedpyright|ty|pyrefly|ruff|black|isort|flake8|pylint|coverage|py_compile|compileall|venv",
            "uvx ruff|mypy|pyright|ty|black", "source|. *env*/bin/activate $", "conda activate", "sphinx-build", "mkdocs build",
            "pip|*/bin/pip* install|list|show|freeze|check", "uv pip install|list|show", "uv sync|lock|venv|tree|build", "poetry|bundle|composer install $",

            "javac", "java -cp|*.java", "mvn|./mvnw clean|compile|test|test-compile|package|verify ...",
            "gradle|./gradlew clean|assemble*|build|check*|compile*|lint*|test*|*:build|*:check|*:compile*|*:test* ...",
            "dotnet build|test|restore|format|run", "swift|zig|bazel build|test", "flutter|dart test|analyze|format", "rspec|rubocop|phpunit|phpstan",
            "cc|gcc|g++|clang|clang++|clang-format|clang-tidy|ctest", "cmake -S|-B|.|..|--build", "meson setup|compile|test",
            "make|ninja $", "make|ninja|just * ...",
          ])))
        reason: The command is not on the policy's list of everyday work.
        effect: write
