package transport_test

import (
	"testing"
	"testing/synctest"
)

func TestAStreamIsStillWatchedWhenTheFirstWithItsTokenHasGone(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := startInMemory(t)
		first, second := f.connect(), f.connect()
		first.send(`{"type":"connection_init"}`)
		first.expectClose(4429)
		synctest.Wait()
		second.expectNothing()
		f.revoke()
		second.expectClose(4403)
	})
}
