package main

import "github.com/spf13/cobra"

func evalCommands() []*cobra.Command { return nil }
