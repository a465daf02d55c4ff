package client

import "iter"

// Collect reads a list to its end.
func Collect[T any](list iter.Seq2[T, error]) ([]T, error) {
	all := []T{}
	for node, err := range list {
		if err != nil {
			return nil, err
		}
		all = append(all, node)
	}
	return all, nil
}

// pages lists a connection, fetching each page once the one before is used up.
// An error is the last thing that it yields.
func pages[T any](fetch func(after string) ([]T, pagePlace, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for after := ""; ; {
			nodes, place, err := fetch(after)
			if err != nil {
				var zero T
				yield(zero, err)
				return
			}
			for _, node := range nodes {
				if !yield(node, nil) {
					return
				}
			}
			if !place.HasNextPage {
				return
			}
			after = place.EndCursor
		}
	}
}
