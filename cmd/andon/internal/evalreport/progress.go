package evalreport

import (
	"fmt"
	"io"
	"strings"
)

const barWidth = 30

// Bar shows progress on one line of a terminal.
type Bar struct{ Terminal io.Writer }

// Draw replaces the line.
func (b Bar) Draw(done, total int) {
	filled := barWidth * done / max(total, 1)
	fmt.Fprintf(b.Terminal, "\r[%s%s] %d/%d", strings.Repeat("#", filled), strings.Repeat(" ", barWidth-filled), done, total)
}

// Clear leaves the line empty.
func (b Bar) Clear() { fmt.Fprint(b.Terminal, "\r\x1b[K") }
