package work

import (
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
)

// RequireLiveOrder refuses an order that has ended.
func RequireLiveOrder(status domain.OrderStatus) error {
	if status.Live() {
		return nil
	}
	return fault.New(fault.Conflict, "the work order is %s, and nothing reopens it; order the work again", status)
}

// CheckPause refuses an order that cannot be paused.
func CheckPause(status domain.OrderStatus) error {
	if status == domain.OrderPaused {
		return fault.New(fault.Conflict, "the work order is already paused")
	}
	return RequireLiveOrder(status)
}

// CheckResume refuses an order that cannot be resumed.
func CheckResume(status domain.OrderStatus) error {
	if status != domain.OrderPaused {
		return fault.New(fault.Conflict, "the work order is %s, not paused", status)
	}
	return nil
}
