package suite_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/eval/suite"
)

func FuzzASuiteIsReadOrRefused(f *testing.F) {
	manual, err := os.ReadFile("../../../docs/evaluation.md")
	require.NoError(f, err)
	for _, example := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(manual, -1) {
		f.Add(example[1])
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		read, err := suite.Read(source)
		require.True(t, (read != nil && err == nil) || fault.As(err) != nil, "%v", err)
	})
}
