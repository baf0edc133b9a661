package language

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// scale is a kind of value that has an order.
type scale[T any] struct {
	// example says what a value looks like.
	example string
	// bound limits a range by one comparison with a text, and reports whether the text is a value.
	bound func(now time.Time, r *issue.Range[T], comparison, text string) bool
	spell func(T) string
}

var numbers = scale[float64]{
	example: "a number",
	bound: func(_ time.Time, r *issue.Range[float64], comparison, text string) bool {
		n, err := strconv.ParseFloat(text, 64)
		*limit(r, comparison) = &n
		return err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	},
	spell: func(n float64) string { return strconv.FormatFloat(n, 'g', -1, 64) },
}

// limit returns the place of a comparison in a range.
func limit[T any](r *issue.Range[T], comparison string) **T {
	switch comparison {
	case "<":
		return &r.Lt
	case "<=":
		return &r.Lte
	case ">":
		return &r.Gt
	case ">=":
		return &r.Gte
	}
	return &r.Eq
}

// parse returns the range of a value such as 3, <=3 or 1..5, and reports whether it is one.
func (s scale[T]) parse(now time.Time, val value) (r issue.Range[T], ok bool) {
	if low, high, between := strings.Cut(val.text, ".."); between && val.comparison == "" {
		ok = s.bound(now, &r, ">=", low) && s.bound(now, &r, "<=", high)
	} else {
		ok = s.bound(now, &r, val.comparison, val.text)
	}
	return r, ok
}

// read is parse that refuses what is no value.
func (s scale[T]) read(v *vocabulary, val value) issue.Range[T] {
	r, ok := s.parse(v.now(), val)
	if !ok && v.Err == nil {
		v.Fail(val.refuse(fmt.Sprintf("%.80q is not %s", val.text, s.example), ""))
	}
	return r
}

// describe returns the conditions that spell a range.
func (s scale[T]) describe(name value, r issue.Range[T], isEmpty *bool) []*node {
	var values []value
	if r.Eq != nil {
		values = append(values, keyword(s.spell(*r.Eq)))
	}
	if r.Gte != nil && r.Lte != nil {
		values = append(values, keyword(s.spell(*r.Gte)+".."+s.spell(*r.Lte)))
		r.Gte, r.Lte = nil, nil
	}
	for _, comparison := range []string{">", ">=", "<", "<="} {
		if bound := *limit(&r, comparison); bound != nil {
			values = append(values, value{comparison: comparison, text: s.spell(*bound)})
		}
	}
	return append(presence(name, isEmpty), store.Map(values, func(val value) *node {
		val.source = name.source
		return test(name, val)
	})...)
}
