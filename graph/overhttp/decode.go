package overhttp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/docket/docket/store/budget"
)

const (
	// textCopies is how often a request's text is in memory at once: as it came, in the decoder's
	// buffer and the one that it outgrew, and as strings.
	textCopies = 4
	// valueBytes is what a decoded value takes beside its text, as an entry of a map or a slice.
	valueBytes = 100
)

// Spooled is text that has arrived in full.
type Spooled interface {
	io.Reader
	Size() int64
}

// DecodeSpooled is Decode for text that is not in memory yet. It waits until the context's account has room for the
// text and its values, and leaves that much with the account.
func DecodeSpooled(ctx context.Context, what string, spooled Spooled, into any) error {
	account, size := budget.From(ctx), int(spooled.Size())
	most := min(size/2+1, MaxValues)
	if err := account.Wait(ctx, textCopies*size+valueBytes*most); err != nil {
		return err
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(spooled, text); err != nil {
		return fmt.Errorf("read a spooled request: %w", err)
	}
	account.Give(valueBytes * max(most-countValues(text), 0))
	account.Vacate((textCopies - 1) * size) // Only the strings outlast the decoding.
	return Decode(what, text, into)
}

// Decode reads JSON from a client, within MaxValues. what names the text in the error's message.
func Decode(what string, text []byte, into any) error {
	// The decoder would replace such bytes in silence, and so change the user's text.
	if !utf8.Valid(text) {
		return malformed(http.StatusBadRequest, "%s is not UTF-8.", what)
	}
	if len(text) > MaxValues && countValues(text) > MaxValues {
		return tooLarge("%s passes the limit of %d JSON values.", what, MaxValues)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return malformed(http.StatusBadRequest, "%s must be one JSON object.", what)
		}
		return malformed(http.StatusBadRequest, "%s cannot have a JSON %s as %q.", what, mismatch.Value, mismatch.Field)
	}
	if err != nil {
		return malformed(http.StatusBadRequest, "%s is not JSON: %s.", what, strings.TrimPrefix(err.Error(), "json: "))
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return malformed(http.StatusBadRequest, "%s must be one JSON object.", what)
	}
	return nil
}

// countValues counts the values in JSON text without decoding them, an empty list or object as two.
func countValues(text []byte) int {
	count, quoted := 1, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			count++
		}
	}
	return count
}
