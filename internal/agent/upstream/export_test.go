package upstream

import "time"

// GivingUpAfter returns the config with less patience for a program that the probe has hung.
func (c Config) GivingUpAfter(timeout time.Duration) Config {
	c.firstTimeout = timeout
	return c
}

// DoubtingAfter returns the config with less patience for an answer that was seen only in a log line.
func (c Config) DoubtingAfter(grace time.Duration) Config {
	c.quotedGrace = grace
	return c
}
