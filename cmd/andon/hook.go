package main

import "github.com/spf13/cobra"

func hookCommands() []*cobra.Command { return nil }
