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

// largePages is [pages] for nodes of which a usual page may be more than the server will send at
// once. It then asks for fewer. A first of zero leaves the size to the server.
func largePages[T any](fetch func(first int, after string) ([]T, pagePlace, error)) iter.Seq2[T, error] {
	return shrinkingPages([]int{0, 8, 1}, fetch)
}

// longPages is [largePages] for a long list of nodes that are usually small.
func longPages[T any](fetch func(first int, after string) ([]T, pagePlace, error)) iter.Seq2[T, error] {
	return shrinkingPages([]int{500, 0, 8, 1}, fetch)
}

func shrinkingPages[T any](sizes []int, fetch func(first int, after string) ([]T, pagePlace, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		sizes := sizes
		pages(func(after string) ([]T, pagePlace, error) {
			for ; ; sizes = sizes[1:] {
				nodes, place, err := fetch(sizes[0], after)
				if CodeOf(err) != CodeLimitExceeded || len(sizes) == 1 {
					return nodes, place, err
				}
			}
		})(yield)
	}
}
