package main

import (
	"bufio"
	"context"
	"strings"
)

// readLine returns "" at the end of the input. An interrupt leaves its read to end with the process.
func readLine(ctx context.Context, lines *bufio.Scanner) (string, error) {
	read := make(chan struct{})
	go func() {
		lines.Scan()
		close(read)
	}()
	select {
	case <-read:
		return strings.TrimSpace(lines.Text()), lines.Err()
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func isYes(answer string) bool {
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}
