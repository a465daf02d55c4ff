package compat

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Commands describes a command and all below it. A flag is also read from the variable that variable names.
func Commands(root *cobra.Command, variable func(*pflag.Flag) string) Surface {
	s := Surface{}
	s.command(root, variable)
	return s
}

func (s Surface) command(cmd *cobra.Command, variable func(*pflag.Flag) string) {
	if cmd.Hidden {
		return
	}
	path := cmd.CommandPath()
	s.Offer(path)
	for _, alias := range cmd.Aliases {
		s.Offer(path, "is also called", alias)
	}
	for _, sub := range cmd.Commands() {
		s.command(sub, variable)
	}
	if !cmd.HasSubCommands() {
		s.arguments(path, cmd.Use)
	}
	for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) { s.flag(path, flag, variable(flag)) })
	}
}

// arguments reads a usage line such as "decide ID [ACTION] [KEY...]", which the commands enforce.
func (s Surface) arguments(path, usage string) {
	position := 0
	for _, word := range strings.Fields(usage)[1:] {
		if strings.Trim(word, "[]") == "flags" || strings.HasPrefix(strings.TrimPrefix(word, "["), "-") {
			continue
		}
		position++
		argument := "argument " + strconv.Itoa(position)
		if s.Offer(path, "takes", argument); !strings.HasPrefix(word, "[") {
			s.demand(path, argument)
		}
		if strings.Contains(word, "...") {
			s.Offer(path, "takes any number after", argument)
		}
	}
}

func (s Surface) flag(path string, flag *pflag.Flag, variable string) {
	if flag.Hidden {
		return
	}
	name := "--" + flag.Name
	s.Offer(path, name, "is", flag.Value.Type())
	s.Offer(path, name, "defaults to", strconv.Quote(flag.DefValue))
	s.Offer(path, name, "is also $"+variable)
	if flag.Shorthand != "" {
		s.Offer(path, name, "is also -"+flag.Shorthand)
	}
	if len(flag.Annotations[cobra.BashCompOneRequiredFlag]) > 0 {
		s.demand(path, name)
	}
}
