package main

import "github.com/spf13/cobra"

func simulateCommands() []*cobra.Command { return nil }
