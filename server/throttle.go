package server

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// throttle allows each key some events a minute. With none a minute, it allows everything.
type throttle struct {
	perMinute int

	mu       sync.Mutex
	limiters map[string]*rate.Limiter
	tidied   time.Time
}

func newThrottle(perMinute int) *throttle {
	return &throttle{perMinute: perMinute, limiters: map[string]*rate.Limiter{}, tidied: time.Now()}
}

func (t *throttle) allow(key string) bool {
	if t.perMinute == 0 {
		return true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.tidied) > time.Minute {
		t.tidied = time.Now()
		for key, limiter := range t.limiters {
			if limiter.Tokens() >= float64(t.perMinute) {
				delete(t.limiters, key)
			}
		}
	}
	if t.limiters[key] == nil {
		t.limiters[key] = rate.NewLimiter(rate.Limit(float64(t.perMinute)/time.Minute.Seconds()), t.perMinute)
	}
	return t.limiters[key].Allow()
}
