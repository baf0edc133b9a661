package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
)

// The types of message on the queue, which docs/asyncapi.yaml describes.
const (
	issueIndexEvent       = "IssueIndexEvent"
	issueDeleteIndexEvent = "IssueDeleteIndexEvent"
	commentIndexEvent     = "CommentIndexEvent"
)

// event holds what this service needs of all three.
type event struct {
	Type     string `json:"type"`
	Sequence int64  `json:"sequence"`
	Tenant   string `json:"tenant"`
	SpaceID  string `json:"spaceId"`
	IssueID  string `json:"issueId"`

	Key            string `json:"key"`
	Title          string `json:"title"`
	Description    string `json:"description"`
	CommentsFollow bool   `json:"commentsFollow"`

	CommentID string `json:"commentId"`
	Body      string `json:"body"`
}

func parseEvent(body []byte) (event, error) {
	var e event
	if err := json.Unmarshal(body, &e); err != nil {
		return e, err
	}
	if e.Type != issueIndexEvent && e.Type != issueDeleteIndexEvent && e.Type != commentIndexEvent {
		return e, fmt.Errorf("unknown type %q", e.Type)
	}
	if e.Sequence < 1 || e.Tenant == "" || e.IssueID == "" {
		return e, errors.New("no sequence, tenant or issueId")
	}
	return e, nil
}

// record is all that is known of one issue. A deleted issue or comment keeps its place, without its text,
// so that a late copy of an older message cannot bring it back.
type record struct {
	// Issue is the newest message about the issue itself.
	Issue event
	// Comments holds the newest message about each comment.
	Comments map[string]comment
	// Floor is the sequence at which the issue's comments were last dropped.
	Floor int64
}

type comment struct {
	Sequence int64
	Body     string
}

// apply gives the same record for the same messages, in any order and however often each arrives.
func (r *record) apply(e event) {
	if e.Type == commentIndexEvent {
		if e.Sequence > max(r.Floor, r.Comments[e.CommentID].Sequence) {
			r.Comments[e.CommentID] = comment{Sequence: e.Sequence, Body: e.Body}
		}
		return
	}
	if e.Sequence > r.Issue.Sequence {
		r.Issue = e
	}
	if e.Type == issueDeleteIndexEvent || e.CommentsFollow {
		r.Floor = max(r.Floor, e.Sequence)
		maps.DeleteFunc(r.Comments, func(_ string, c comment) bool { return c.Sequence < r.Floor })
	}
}
