package main

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// life plays one issue's history and writes down the messages that Docket sends for it.
type life struct {
	title    string
	deleted  bool
	comments map[string]string
	sent     []event
}

func (l *life) send(e event) {
	e.Sequence = int64(len(l.sent) + 1)
	l.sent = append(l.sent, e)
}

func (l *life) sendEverything() {
	l.send(event{Type: issueIndexEvent, Title: l.title, CommentsFollow: true})
	for _, id := range slices.Sorted(maps.Keys(l.comments)) {
		l.send(event{Type: commentIndexEvent, CommentID: id, Body: l.comments[id]})
	}
}

func (l *life) step(t *rapid.T) {
	text, id := fmt.Sprint("text ", len(l.sent)), rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "comment")
	action := rapid.SampledFrom([]string{"edit", "comment", "uncomment", "delete", "reindex"}).Draw(t, "action")
	switch {
	case l.deleted:
		l.deleted = false
		l.sendEverything()
	case action == "edit":
		l.title = text
		l.send(event{Type: issueIndexEvent, Title: text})
	case action == "comment":
		l.comments[id] = text
		l.send(event{Type: commentIndexEvent, CommentID: id, Body: text})
	case action == "uncomment":
		delete(l.comments, id)
		l.send(event{Type: commentIndexEvent, CommentID: id})
	case action == "delete":
		l.deleted = true
		l.send(event{Type: issueDeleteIndexEvent})
	default:
		// This deletion was never published, as with no broker configured. The reindex must repair it.
		delete(l.comments, id)
		l.sendEverything()
	}
}

func TestAnyOrderAndAnyRepeatsGiveTheTruth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := &life{title: "first", comments: map[string]string{}}
		l.send(event{Type: issueIndexEvent, Title: l.title})
		for range rapid.IntRange(0, 20).Draw(t, "steps") {
			l.step(t)
		}
		repeats := rapid.SliceOf(rapid.SampledFrom(l.sent)).Draw(t, "repeats")

		r := &record{Comments: map[string]comment{}}
		for _, e := range rapid.Permutation(slices.Concat(l.sent, repeats)).Draw(t, "arrival") {
			r.apply(e)
		}

		held := map[string]string{}
		for id, c := range r.Comments {
			if c.Body != "" {
				held[id] = c.Body
			}
		}
		if l.deleted {
			require.Equal(t, issueDeleteIndexEvent, r.Issue.Type)
			require.Empty(t, held)
			return
		}
		require.Equal(t, l.title, r.Issue.Title)
		require.Equal(t, l.comments, held)
	})
}
