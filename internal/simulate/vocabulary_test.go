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
	expectations = each(expectations, "order: %s", client.WorkOrderStatusValues())
	expectations = each(expectations, "items: {a: %s}", client.WorkOrderItemStatusValues())
	expectations = each(expectations, "cards: %s", client.CardStatusValues())
	expectations = each(expectations, "inbox: %s", client.InboxKindValues())
	expectations = each(expectations, "alerts: %s", client.ScanAlertKindValues())
	expectations = each(expectations, "decisions: %s", client.TierValues())
	expectations = each(expectations, "decisions: %s", client.DeciderValues())
	expectations = each(expectations, "decisions: %s", client.DecisionActionValues())
	expectations = each(expectations, "decisions: %s", client.EscalationReasonValues())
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
