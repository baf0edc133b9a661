// Package rank makes the strings that order a project's issues.
//
// A rank is a fixed-width epoch and a body, both in base 36, and ranks compare bytewise. The body
// reads as a fraction and never ends in 0, so there is always room below it. A rebalance moves
// every issue into the next epoch.
package rank

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

const (
	// Long is the length past which a project is rebalanced in the background.
	Long = 50
	// Max is the length that the database can hold.
	Max = 255

	base       = 36
	epochWidth = 4
	// stepWidth is the digit that appends and prepends count in: 30 million fit at either end.
	stepWidth = 5
	lastStep  = base*base*base*base*base - 1
)

var wellFormed = regexp.MustCompile(`^[0-9a-z]{5,255}$`)

// Valid reports whether s can stand for a position among ranks.
func Valid(s string) bool { return wellFormed.MatchString(s) }

// Epoch returns the epoch of a valid rank.
func Epoch(rank string) int { return int(parse(rank[:epochWidth])) }

// Start returns a string that lies above all ranks of earlier epochs and below all of this one.
func Start(epoch int) string { return pad(strconv.FormatInt(int64(epoch), base), epochWidth) }

// Middle returns the rank in the middle of an epoch.
func Middle(epoch int) string { return Start(epoch) + "i" }

// JustAfter returns a position above rank and below every higher rank.
func JustAfter(rank string) string { return rank + "0" }

// Range is where a project's new ranks come from.
type Range struct {
	Epoch int
	// Floor is set while a rebalance runs. It lies below every rank of Epoch and above all older ones.
	Floor string
}

// Between returns a rank above low and below high, which are neighbours. An empty one is an end of the list.
func (r Range) Between(low, high string) string {
	if start := Start(r.Epoch); r.Floor != "" && low < start && (high == "" || high > start) {
		// The gap between the epochs: the rebalance has a claim on all that lies below the floor.
		low = r.Floor
	}
	switch {
	case low == "" && high == "":
		return Middle(r.Epoch)
	case low == "":
		return Before(high)
	case high == "":
		return After(low)
	default:
		return low[:epochWidth] + between(low[epochWidth:], high[epochWidth:])
	}
}

// After returns the rank one step above rank.
func After(rank string) string {
	epoch, body := rank[:epochWidth], rank[epochWidth:]
	if step := stepOf(body); step < lastStep {
		return epoch + bodyOf(step+1)
	}
	return rank + "i"
}

// Before returns the rank one step below rank.
func Before(rank string) string {
	epoch, body := rank[:epochWidth], rank[epochWidth:]
	if step := stepOf(body); step > 1 {
		return epoch + bodyOf(step-1)
	}
	return epoch + between("", body)
}

// between returns a short body near the middle of the gap. Where one side is much longer, cards keep
// landing on that side, so it stays close to it and leaves nearly all the gap to those that follow.
func between(low, high string) string {
	width := max(len(low), len(high)) + 2
	from, to := fraction(low, width), fraction(high, width)
	gap := new(big.Int).Sub(to, from)
	at := func(n int64) string { // The point n/128 of the way through the gap.
		point := new(big.Int).Mul(gap, big.NewInt(n))
		return pad(point.Rsh(point, 7).Add(point, from).Text(base), width)
	}

	const muchLonger = 3
	switch lean := max(len(high), stepWidth) - max(len(low), stepWidth); {
	case lean >= muchLonger:
		return shortest(at(124), at(127))
	case lean <= -muchLonger:
		return shortest(at(1), at(4))
	default:
		return shortest(at(48), at(80))
	}
}

// shortest returns the shortest body above a and not above b, which are of one width.
func shortest(a, b string) string {
	n := 0
	for a[n] == b[n] {
		n++
	}
	return b[:n+1]
}

func fraction(body string, width int) *big.Int {
	n, _ := new(big.Int).SetString(body+strings.Repeat("0", width-len(body)), base)
	return n
}

func stepOf(body string) int64 { return parse((body + "00000")[:stepWidth]) }

func bodyOf(step int64) string {
	return strings.TrimRight(pad(strconv.FormatInt(step, base), stepWidth), "0")
}

func parse(digits string) int64 {
	n, _ := strconv.ParseInt(digits, base, 64)
	return n
}

func pad(digits string, width int) string { return strings.Repeat("0", width-len(digits)) + digits }
