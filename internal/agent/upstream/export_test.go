package upstream

import "time"

// GivingUpAfter returns the config with less patience for a program that the probe has hung.
func (c Config) GivingUpAfter(timeout time.Duration) Config {
	c.firstTimeout = timeout
	return c
}
