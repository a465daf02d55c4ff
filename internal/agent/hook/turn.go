package hook

import (
	"os"
	"path/filepath"
	"strconv"
)

// A turn is the calls that a model asks for at once. The gate counts equal ones as one, even if
// the host makes them one after the other. No host names it, so each has its own sign of it.

// claudeTurn is named after the batch of calls that ended before it, or else after the person's prompt.
func claudeTurn(c *call) string {
	var last string
	if load(c.batchFile(), &last) != nil {
		return c.event.Prompt
	}
	return last
}

func (c *call) noteBatch() error {
	if len(c.event.Batch) == 0 {
		return nil
	}
	return save(c.batchFile(), c.event.Batch[0].CallID)
}

func (c *call) batchFile() string { return filepath.Join(c.dir, fileName(c.event.Subagent)+".batch") }

// geminiTurn is the length of the transcript, which Gemini CLI adds to between turns.
func geminiTurn(c *call) string {
	info, err := os.Stat(c.event.Transcript)
	if err != nil {
		return ""
	}
	return strconv.FormatInt(info.Size(), 10)
}
