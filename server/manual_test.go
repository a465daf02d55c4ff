package server

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/test/manualtest"
)

const apiPage = "../docs/api.md"

func TestTheManualHasEverySetting(t *testing.T) {
	t.Parallel()
	s := Settings{}.withDefaults()
	defaults := map[string]string{
		"defaultModel":            manualtest.Code(Config{}.defaultModel()),
		"readableEvidence":        manualtest.Code(strconv.FormatBool(s.ReadableEvidence)),
		"plannerAutonomy":         strings.ToLower(manualtest.Code(s.PlannerAutonomy)),
		"feedRetention":           manualtest.Code(document.FormatDuration(s.FeedRetention)),
		"idempotencyKeyRetention": manualtest.Code(document.FormatDuration(s.IdempotencyKeyRetention)),
		"shutdownDelay":           manualtest.Code(document.FormatDuration(s.ShutdownDelay)),
	}
	// The refusal of a key that is like no other lists them all.
	_, err := ReadSettings([]byte("zzz: 1"))
	require.ErrorContains(t, err, "expected ")
	_, keys, _ := strings.Cut(err.Error(), "expected ")
	var rows [][]string
	for _, key := range regexp.MustCompile(`"(\w+)"`).FindAllStringSubmatch(keys, -1) {
		rows = append(rows, []string{manualtest.Code(key[1]), defaults[key[1]]})
	}
	manualtest.KeepTable(t, "../docs/operating.md", "settings", rows)
}

func TestTheManualHasEveryLimit(t *testing.T) {
	t.Parallel()
	var rows [][]string
	for _, limit := range new(Limits).table() {
		fallback := "none"
		if limit.fallback > 0 {
			fallback = manualtest.Code(strconv.Itoa(limit.fallback))
		}
		rows = append(rows, []string{manualtest.Code(limit.key), fallback})
	}
	manualtest.KeepTable(t, apiPage, "limits", rows)
}

func TestTheManualHasEveryErrorCode(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("../internal/base/fault/fault.go")
	require.NoError(t, err)
	var rows [][]string
	for _, constant := range regexp.MustCompile(`Code = "(\w+)"`).FindAllSubmatch(source, -1) {
		code := fault.Code(constant[1])
		rows = append(rows, []string{manualtest.Code(code), strconv.Itoa(code.Status())})
	}
	manualtest.KeepTable(t, apiPage, "error codes", rows)
}
