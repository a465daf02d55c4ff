package simulate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/simulate/simulatetest"
)

func TestAnExpectationCanNameEveryValueThatTheAPIHas(t *testing.T) {
	t.Parallel()
	var expectations []string
	expectations = each(expectations, "order: %s", client.AllWorkOrderStatus)
	expectations = each(expectations, "items: {a: %s}", client.AllWorkOrderItemStatus)
	expectations = each(expectations, "cards: %s", client.AllCardStatus)
	expectations = each(expectations, "inbox: %s", client.AllInboxKind)
	expectations = each(expectations, "alerts: %s", client.AllScanAlertKind)
	expectations = each(expectations, "decisions: %s", client.AllTier)
	expectations = each(expectations, "decisions: %s", client.AllDecider)
	expectations = each(expectations, "decisions: %s", client.AllDecisionAction)
	expectations = each(expectations, "decisions: %s", client.AllEscalationReason)
	for _, expectation := range expectations {
		_, err := simulatetest.Read(t, shop, oneItem+"expect: {"+expectation+"}")
		require.NoError(t, err)
	}
}

func each[T ~string](lines []string, format string, values []T) []string {
	for _, value := range values {
		lines = append(lines, fmt.Sprintf(format, value))
	}
	return lines
}
