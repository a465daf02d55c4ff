package browser

import "time"

// SetTimeout lets a test be patient until the step that is meant to hang.
func (b *Browser) SetTimeout(timeout time.Duration) { b.config.Timeout = timeout }

// ForgetBlocked lets one browser be led off its origins more than once.
func (b *Browser) ForgetBlocked() {
	defer b.traffic.lock()()
	b.traffic.blocked = ""
}
