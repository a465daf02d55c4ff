package definition

import (
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/keys"
	"github.com/andon/andon/internal/spec/policy"
)

func budgetKeys(b *domain.FactoryBudget) keys.Table {
	return keys.Table{
		keys.Field("day", &b.Day, keys.Section(policy.SpendingKeys), "Caps for each day, from midnight UTC."),
		keys.Field("month", &b.Month, keys.Section(policy.SpendingKeys), "Caps for each calendar month, in UTC."),
	}
}
