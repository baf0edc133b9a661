package store

// Map returns fn of each item.
func Map[T, U any](items []T, fn func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = fn(item)
	}
	return mapped
}

// Filter returns the items that keep accepts, in a new slice.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// First returns the first item, or the zero value.
func First[T any](items []T) (first T) {
	if len(items) > 0 {
		first = items[0]
	}
	return first
}

// Distinct returns each item once, in the order of first appearance, and for each item its place among them.
func Distinct[T comparable](items []T) (distinct []T, places []int) {
	seen := make(map[T]int, len(items))
	places = Map(items, func(item T) int {
		place, ok := seen[item]
		if !ok {
			place, seen[item] = len(distinct), len(distinct)
			distinct = append(distinct, item)
		}
		return place
	})
	return distinct, places
}

// Unique returns each item once, in the order of first appearance.
func Unique[T comparable](items []T) []T {
	distinct, _ := Distinct(items)
	return distinct
}

// Deref returns what p points at, or the zero value.
func Deref[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
