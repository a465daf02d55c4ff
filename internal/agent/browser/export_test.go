package browser

import "time"

// SetTimeout lets a test be patient until the step that is meant to hang.
func (b *Browser) SetTimeout(timeout time.Duration) { b.config.Timeout = timeout }

// ForgetBlocked lets one browser be led off its origins more than once.
func (b *Browser) ForgetBlocked() {
	defer b.traffic.lock()()
	b.traffic.blocked = ""
}

// SetPatience sets how long a request that may be a poll is waited for. Call it before the first action.
func (b *Browser) SetPatience(patience time.Duration) { b.traffic.patience = patience }

// MorePatience multiplies it for a request that an action with no outside effect made.
const MorePatience = morePatience
