package seed

import "strings"

// Words to search for.
const (
	// CommonWord is in about one issue in five.
	CommonWord = "timeout"
	// RareWord is in about one issue in 300.
	RareWord = "deadlock"
)

// words begin with the commonest. Made-up ones follow, as names and identifiers do in real issues.
var words = append(strings.Fields(`error build test server client page user request cache login export search index query
	timeout upload report billing mobile config network queue session token filter button dialog layout import schema
	backup metrics release upgrade memory docs email profile invoice webhook the when after with fails should not in on for
	and is a to of returns missing wrong slow empty large second retry update remove support show allow handle crash null
	value field list table column header response connection permission account password setting option default message
	warning log file folder image link date time zone number format language browser window screen menu Größe café 設定`), madeUp()...)

func madeUp() (all []string) {
	syllables := strings.Fields("ba ren tol mi sar ku ven do lin pe gar nu fis ho zel wa")
	for n := range 4096 {
		all = append(all, syllables[n%16]+syllables[n/16%16]+syllables[n/256])
	}
	return all
}

// sentence returns about so many words.
func (g *generator) sentence(length int) string {
	picked := make([]string, length/2+1+g.IntN(length))
	for n := range picked {
		picked[n] = words[g.vocabulary.Uint64()]
	}
	if g.IntN(1000) == 0 {
		picked[g.IntN(len(picked))] = RareWord
	}
	first := []rune(picked[0])
	picked[0] = strings.ToUpper(string(first[:1])) + string(first[1:])
	return strings.Join(picked, " ")
}

// prose returns a few sentences, and now and then very many.
func (g *generator) prose() string {
	var text strings.Builder
	sentences := 1 + g.skewed(5)
	if g.chance(0.02) {
		sentences += g.IntN(40)
	}
	for range sentences {
		text.WriteString(g.sentence(10) + ". ")
	}
	return strings.TrimSpace(text.String())
}
