package servertest

import "sync"

// Race makes calls at the same moment, and counts their results.
func Race(calls int, call func(i int) string) map[string]int {
	var (
		start   = make(chan struct{})
		running sync.WaitGroup
		results = make([]string, calls)
	)
	for i := range calls {
		running.Go(func() {
			<-start
			results[i] = call(i)
		})
	}
	close(start)
	running.Wait()

	counts := map[string]int{}
	for _, result := range results {
		counts[result]++
	}
	return counts
}
