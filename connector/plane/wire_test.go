package plane

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/docket/docket/connector/tracker"
)

func TestTextStaysText(t *testing.T) {
	pieces := []string{"<b>", "</p>", "<script>", "&amp;", "&", "<!--", `"`, "'", "é", "🔥", "word", " ", "\n", "\r\n"}
	assert.Equal(t, "&\n\nword", toText(toHTML("&\n\nword")))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		markup := toHTML(text)
		assert.NotContains(t, strings.NewReplacer("<p>", "", "</p>", "", "<br>", "").Replace(markup), "<")
		assert.Equal(t, strings.Fields(text), strings.Fields(toText(markup)))
	})
}

func TestTheCloudHasItsAPIOnAHostOfItsOwn(t *testing.T) {
	assert.Equal(t, "https://api.plane.so/api/v1", apiBase(tracker.Site{BaseURL: "https://app.plane.so"}))
	assert.Equal(t, "https://plane.example/api/v1", apiBase(tracker.Site{BaseURL: "https://plane.example"}))
	for _, given := range []string{"https://api.example", "https://api.example/api/v1"} {
		assert.Equal(t, "https://api.example/api/v1", apiBase(tracker.Site{BaseURL: "https://plane.example", APIURL: given}))
	}
}
