package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/manualtest"
)

func TestTheManualHasEveryCommandAndFlag(t *testing.T) {
	t.Parallel()
	var index, entries strings.Builder
	root := rootCommand()
	index.WriteString("| For | Commands |\n|---|---|\n")
	for _, group := range slices.Concat(root.Groups(), []*cobra.Group{{Title: "The rest"}}) {
		var links []string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && !cmd.Hidden {
				links = append(links, fmt.Sprintf("[`%s`](#andon-%[1]s)", cmd.Name()))
				describeCommand(&entries, cmd)
			}
		}
		if len(links) > 0 {
			fmt.Fprintf(&index, "| %s | %s |\n", strings.TrimSuffix(group.Title, ":"), strings.Join(links, ", "))
		}
	}
	manualtest.Keep(t, projectRoot+"/docs/commands.md", "commands", index.String()+entries.String())
}

// describeCommand gives a command a heading, and lists its flags and the commands below it.
func describeCommand(page *strings.Builder, top *cobra.Command) {
	fmt.Fprintf(page, "\n### %s\n\n| Usage | Job |\n|---|---|\n", top.CommandPath())
	row := func(indent, usage, job string) {
		fmt.Fprintf(page, "| %s`%s` | %s |\n", indent, strings.ReplaceAll(usage, "|", `\|`), strings.ReplaceAll(job, "|", `\|`))
	}
	var describe func(cmd *cobra.Command)
	describe = func(cmd *cobra.Command) {
		row("", cmd.Parent().CommandPath()+" "+strings.Replace(cmd.Use, " [flags]", "", 1), cmd.Short)
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && !slices.Contains([]string{"json", "server", "token"}, flag.Name) {
				usage, job := describeFlag(flag)
				row("&emsp;", usage, job)
			}
		})
		for _, sub := range cmd.Commands() {
			if !sub.Hidden {
				describe(sub)
			}
		}
	}
	describe(top)
}

func describeFlag(flag *pflag.Flag) (usage, job string) {
	value, job := pflag.UnquoteUsage(flag)
	job, _, _ = strings.Cut(job, " [$")
	if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
		job += " (default " + flag.DefValue + ")"
	}
	return strings.TrimSpace("--" + flag.Name + " " + value), strings.ReplaceAll(job, "~", `\~`)
}

func TestEveryCommandAndFlagThatTheManualNamesExists(t *testing.T) {
	t.Parallel()
	// A command ends with its span or its line, or where another program's words begin.
	inProse := regexp.MustCompile("`andon ([a-z][^`]*)`")
	inShell := regexp.MustCompile(`(?m)(?:^|\$\(|&& |\| |=\S+ )andon ([a-z][^\n|&;)#]*)`)
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	var unknown []string
	for name, page := range projectFiles(t, ".md") {
		shell := strings.ReplaceAll(strings.Join(blocksOf(page, "sh"), ""), "\\\n", "")
		for _, use := range slices.Concat(inProse.FindAllStringSubmatch(withoutBlocks(page), -1), inShell.FindAllStringSubmatch(shell, -1)) {
			own, _, _ := strings.Cut(use[1], " -- ")
			own, _, _ = strings.Cut(own, "$(")
			if !understands(root, strings.Fields(own)) {
				unknown = append(unknown, name+": andon "+use[1])
			}
		}
	}
	require.Empty(t, unknown)
}

func understands(root *cobra.Command, words []string) bool {
	cmd, rest, err := root.Find(words)
	if err != nil || cmd == root {
		return false
	}
	if onlyAGroup := strings.HasSuffix(cmd.Use, " COMMAND"); onlyAGroup && len(rest) > 0 && rest[0] != "COMMAND" {
		return false
	}
	return !slices.ContainsFunc(rest, func(word string) bool {
		name, isFlag := strings.CutPrefix(word, "--")
		name, _, _ = strings.Cut(name, "=")
		return isFlag && name != "help" && cmd.Flag(name) == nil
	})
}
