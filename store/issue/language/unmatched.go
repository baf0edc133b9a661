package language

import (
	"strings"

	"github.com/docket/docket/store"
)

// trimUnmatched returns a word without the quotes and parentheses at its ends that have no partner in it.
func trimUnmatched(text string) string {
	parentheses := strings.Count(text, "(") - strings.Count(text, ")")
	curly := strings.Count(text, "“") - strings.Count(text, "”")
	spare := map[rune]int{'(': parentheses, ')': -parentheses, '“': curly, '”': -curly, '"': strings.Count(text, `"`) % 2}
	return strings.TrimFunc(text, func(r rune) bool {
		if spare[r] <= 0 {
			return false
		}
		spare[r]--
		return true
	})
}

// withoutStrays drops the words that are only unmatched quotes and parentheses, unless there is nothing else to look for.
func withoutStrays(terms []*node) []*node {
	kept := store.Filter(terms, func(n *node) bool { return n.kind != word || n.name.quoted || trimUnmatched(n.name.text) != "" })
	if len(kept) == 0 {
		return terms
	}
	return kept
}
