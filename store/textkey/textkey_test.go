package textkey

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func TestNamesIgnoreLetterCaseAndNormalFormOnly(t *testing.T) {
	assert.Equal(t, Name("Café"), Name("CAFE\u0301"))
	assert.Equal(t, Name("ΟΔΟΣ"), Name("οδος"))
	assert.Equal(t, Name("ǰ"), Name("J\u030c"))
	assert.NotEqual(t, Name("cafe"), Name("café"))
	assert.NotEqual(t, Name("Masse"), Name("Maße"))
}

func TestMatchingFindsWhatPeopleType(t *testing.T) {
	for text, typed := range map[string]string{
		"Lámpara": "lampara", "Jose\u0301": "JOSÉ", "Việt Nam": "viet nam", "Łódź": "lodz", "Größe": "grosse", "Œuvre": "oeuvre",
		"İstanbul": "istanbul", "Ελλάδα": "ελλαδα", "Ёлка": "елка", "за\u0301мок": "замок", "שָׁלוֹם": "שלום", "كَتَبَ": "كتب",
		"Can’t “log in” — why…": `can't "log in" - why...`, "10\u00a0MB": "10 mb", "co\u00adop\u200b": "coop", "ﬁle": "file",
		"ＡＰＩ": "api", "ｶﾞｽ": "ガス", "か\u3099": "が", "\u1112\u1161\u11ab": "한",
	} {
		assert.Equal(t, Match(typed), Match(text), text)
	}
}

func TestMatchingKeepsMarksThatAreLetters(t *testing.T) {
	for text, other := range map[string]string{"がき": "かき", "パン": "ハ", "한": "하", "कुल": "कल", "กิน": "กน", "мой": "мои", "≠": "="} {
		assert.NotContains(t, Match(text), Match(other))
	}
}

func TestTextsSortAsInADictionary(t *testing.T) {
	texts := []string{"¿Qué?", "🔥 Fire", "10", "Ana", "Ärger", "Arm", "Émile", "eve", "Łódź", "nz", "ŋa", "Øre", "resume", "Résumé", "resume now", "Zoe",
		"άλφα", "Βήτα", "ґанок", "гора", "дім", "Ёж", "жук", "іній", "йод", "як", "باب", "پدر", "تو", "เก", "ขา", "アイ", "かさ", "ガス", "きく", "一", "가", "나"}
	for n := 1; n < len(texts); n++ {
		assert.Less(t, Sort(texts[n-1]), Sort(texts[n]), "%s, %s", texts[n-1], texts[n])
	}
}

func TestWordsSortAsTheCollatorHasThem(t *testing.T) {
	word := rapid.StringOfN(rapid.RuneFrom([]rune("abnoz7ÁéñŋəαΩάбЯїґјあカんकिบเ")), 1, 5, -1)
	collator := collate.New(language.Und, collate.Loose)
	rapid.Check(t, func(t *rapid.T) {
		a, b := word.Draw(t, "a"), word.Draw(t, "b")
		if want := collator.CompareString(a, b); want != 0 {
			require.Equal(t, want, strings.Compare(Sort(a), Sort(b)))
		}
	})
}

func TestKeysOfAnyTextCanBeStored(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("X\u0301\ufdfa"), unicode.L, unicode.M, unicode.S, unicode.P, unicode.N, unicode.Latin), 0, 20, -1)
	rapid.Check(t, func(t *rapid.T) {
		s := text.Draw(t, "s")
		key := Sort(s)
		require.True(t, utf8.ValidString(key))
		require.NotContains(t, key, "\x00")
		require.NotContains(t, Match(s), Joint)
		require.Equal(t, key, AsSortKey(key))
		require.Equal(t, key, Sort(norm.NFD.String(s)))
		require.Equal(t, Match(s), Match(norm.NFD.String(s)))
	})
	assert.LessOrEqual(t, len(Sort(strings.Repeat("\ufdfa", 255))), maxSortKey+len(Collated))
}

// If an upgrade of golang.org/x/text changes these, the stored keys need a migration.
func TestSortKeysAreShortAndStable(t *testing.T) {
	assert.Equal(t, "fix the login", Sort("Fix the Login"))
	assert.Equal(t, "emile's 設定\x01", Sort("Émile’s 設定"))
	assert.Equal(t, "\u19e5\u32bb\x01", Sort("Жあ"))
}

func TestIndexPointsIntoTheOriginal(t *testing.T) {
	text := "Größe… e\u0301e\u0301 “Lámpara” rota"
	assert.Equal(t, strings.Index(text, "Lámpara"), Index(text, []string{"rota", "lampara"}))
	assert.Equal(t, -1, Index(text, []string{"mesa"}))
}
