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

# For the tools of Claude Code, Codex and Gemini CLI. It reads text, and is no sandbox:
# a test that the agent writes can do whatever its user can.
policies:
  coding:
    onDeny: reject              # the agent is told why, and goes on
    receiptWithin: 30m          # longer than any one command runs
    actions:
      # Shells and editors.
      Bash: &shell
        effect: local
        arguments: {type: object, required: [command], properties: {command: {type: string}}}
      run_shell_command: *shell
      Edit: &edit {effect: local}
      MultiEdit: *edit
      Write: *edit
      NotebookEdit: *edit
      apply_patch: *edit
      replace: *edit
      write_file: *edit
      # Reading and searching.
      Read: &read {effect: read}
      Glob: *read
      Grep: *read
      LS: *read
      view_image: *read
      read_file: *read
      read_many_files: *read
      list_directory: *read
      glob: *read
      grep_search: *read
      # An agent's own plans and helpers, whose calls are gated too.
      <<: {Agent: *read, Task: *read, TaskCreate: *read, TaskGet: *read, TaskList: *read, TaskUpdate: *read,
           TaskStop: *read, TaskOutput: *read, BashOutput: *read, TodoWrite: *read, ToolSearch: *read,
           AskUserQuestion: *read, EnterPlanMode: *read, ExitPlanMode: *read,
           update_plan: *read, write_todos: *read, update_topic: *read, ask_user: *read}
      # Any other tool: the web, MCP servers.
      "*": {effect: write}

    rules:                      # deny beats ask, and ask beats allow
      - deny: >
          action in ["Bash", "run_shell_command"] && (
            shell(arguments.command).commands.exists(c, c.is(["andon|*/andon"])) ||
            arguments.command.matches(r"\$\{?ANDON_\w*TOKEN"))
        reason: An agent may not use Andon's own command or tokens.
      - deny: paths.exists(p, p.matches(r"(?i)(^|/)(\.andon|andon-run-[^/]*)(/|$)"))   # add your --data folder
        reason: An agent may not use Andon's data folder or a run's credential.

      - ask: effect == "write" || arguments.?isolation == optional.of("remote")
        reason: The tool may reach outside the workspace.
      - ask: action in ["Bash", "run_shell_command"] && !shell(arguments.command).known
        reason: What the command does cannot be known from its text.
        effect: write
      - ask: effect == "read" && !paths.all(p, path(p).within(workspace, [".andon"]))
        reason: It reads outside the workspace.
      - ask: >
          effect == "local" &&
          !paths.all(p, path(p).within(workspace, [".andon", ".git", ".claude", ".codex", ".gemini", ".mcp.json"]))
        reason: It reaches outside the workspace, or into the settings of git or of an agent.
        effect: write
      - ask: >
          action in ["Bash", "run_shell_command"] && !shell(arguments.command).assignments.all(v,
            v.name in ["CI", "DEBUG", "NO_COLOR", "LANG", "LC_ALL", "TZ", "NODE_ENV", "PYTHONPATH",
                       "CGO_ENABLED", "GOOS", "GOARCH", "RUST_LOG", "RUST_BACKTRACE"] ||
            v.name + "=" + v.value in ["GIT_EDITOR=true", "GIT_PAGER=cat"])
        reason: The command sets a variable, which may change what runs.
        effect: write
      - ask: >
          action in ["Bash", "run_shell_command"] && shell(arguments.command).commands.exists(c, c.wraps ||
            c.name == "find" && "-delete" in c.args ||
            c.name == "rm" && c.args.exists(a, path(a).from(workspace) in [path(workspace), path(workspace + "/*")]) ||
            c.is(["git branch"]) && c.args.exists(a, a.matches("^(-[a-z]*[DMCf]|--force)")) || c.is(["git stash clear"]))
        reason: The command may run or remove more than it shows.
        effect: write
      - ask: >
          action in ["Bash", "run_shell_command"] && shell(arguments.command).commands.exists(c,
            c.name.matches("deploy|publish|release|push|upload") ||
            c.is(["*python*|node|sh|bash *deploy*|*publish*|*release*|*push*|*upload*",
                  "go|npm|pnpm|yarn|bun run *deploy*|*publish*|*push*|*upload*"]) ||
            c.is(["make|cmake|ninja|mvn|./mvnw|gradle|./gradlew"]) &&
              c.args.exists(a, a.matches("install|[dD]eploy|[pP]ublish|[pP]ush|[uU]pload")) ||
            c.args.exists(a, a == "--scan" || a.startsWith("--pastebin")))
        reason: By its name, the command publishes something.
        effect: write
      # Add your own everyday commands here. "$" ends a command, and "..." repeats the word before it.
      - ask: >
          action in ["Bash", "run_shell_command"] && !shell(arguments.command).commands.all(c, c.name == "" || c.is([
            "cd|pwd|ls|tree|cat|head|tail|nl|wc|stat|file|du|diff|cmp|od|xxd|sha256sum|basename|dirname|realpath",
            "grep|egrep|rg|find|fd|sed|awk|jq|sort|uniq|cut|tr|paste|comm|column",
            "echo|printf|true|false|exit|test|[|[[|sleep|timeout|which", "command -v", "set -e|-eu|-euo", "export *=*",
            "mkdir|rmdir|touch|cp|mv|rm|tee|chmod", "seq|whoami|uname", "date $", "date +* $",
            "git|cargo|rustc|npm|pnpm|yarn|node|python|python3|java|mvn|cmake|make --version|-version $",

            "git status|diff|log|show|blame|grep|shortlog|describe|reflog|ls-files|ls-tree|rev-parse|rev-list|merge-base",
            "git add|rm|mv|restore|commit|branch|checkout|switch|stash|tag|merge|rebase|cherry-pick|revert|reset|init",
            "git remote -v $", "git worktree list", "git config --get|--list", "git config user.name|user.email $",

            "go build|test|vet|fmt|generate|list|doc|version", "go mod tidy|download|verify", "go run .|./*|*.go",
            "go env GO*", "go tool cover", "gofmt|goimports|golangci-lint|staticcheck",
            "cargo build|check|test|run|clippy|fmt|doc|bench|tree|metadata", "cargo nextest run|list", "rustfmt",
            "dotnet build|test", "bundle exec rspec|rubocop",

            "npm|pnpm|yarn|bun ci|install $", "npm|pnpm|yarn|bun test|ls|build|lint|typecheck",
            "npm|pnpm|yarn|bun run test*|build*|lint*|check*|format*|typecheck", "yarn workspace * test|build|lint|typecheck",
            "node *.js|*.mjs|--test", "tsc|eslint|prettier|jest|vitest|*/.bin/tsc|*/.bin/eslint|*/.bin/jest|*/.bin/vitest",
            "npx|pnpm|yarn tsc|eslint|prettier|jest|vitest", "pnpm exec tsc|eslint|prettier|jest|vitest",

            "pytest|ruff|mypy|black|*/bin/pytest|*/bin/ruff|*/bin/mypy", "uv|poetry run pytest|ruff|mypy|black",
            "python|python3|*/bin/python *.py", "python|python3|*/bin/python -m pytest|unittest|mypy|py_compile|venv",
            "uv|poetry run python -m pytest|unittest", "coverage run -m pytest|unittest", "coverage report|html|xml",
            "source|. .venv/bin/activate|venv/bin/activate $", "pip|pip3 list|show|freeze",
            "uv sync $", "poetry install $", "*/bin/pip install -r requirements*.txt $",

            "javac", "java -cp|*.java", "mvn|./mvnw clean|compile|test|test-compile|package|verify ...",
            "gradle|./gradlew clean|assemble|build|check*|compile*|test*|*:build|*:check|*:test ...",

            "cc|gcc|g++|clang|clang++|clang-format|clang-tidy|ctest", "cmake -S|-B|.|..|--build", "meson setup|compile|test",
            "make|ninja $", "make|ninja all|build*|test*|check*|lint*|fmt|format|generate|compile|clean ...",
            "./a.out|./test_*|./*_test|./build/*test*|./target/debug/*",
            "./*test*.sh|./*build*.sh|./*lint*.sh", "sh|bash *test*.sh|*build*.sh|*lint*.sh",
          ]))
        reason: The command is not on the policy's list of everyday work.
        effect: write

      - allow: effect in ["read", "local"]
        guardian: false
