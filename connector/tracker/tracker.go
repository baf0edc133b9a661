// Package tracker is the port between the connector and the trackers that it files into.
// Package connectortest holds the suite that every adapter passes.
package tracker

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"
)

// Driver is one kind of tracker.
type Driver interface {
	// Open checks that the project's items can be read, and says why not. The project's ID is empty until it is bound.
	Open(ctx context.Context, account Account, project Project) (Tracker, error)
	// Link is where people open an item, or "" where that is unknown. It sends no request.
	Link(site Site, project string, number int, name string) string
	// Webhook reads a delivery, and reports whether it was signed with the secret.
	Webhook(secret string, header http.Header, body []byte) (Notice, bool)
}

// Tracker is one project of a tracker. It is safe for concurrent use.
//
// A mark is the id under which the connector writes an item or a comment. The tracker keeps it,
// so that a write whose answer was lost can be found again.
type Tracker interface {
	Project() Project
	// Normalize returns the values as this tracker would hold them, without the fields that it lacks.
	Normalize(Fields) Fields

	// Changed lists at least the items changed or commented on since the instant, in no set order.
	// Pass "" for the first page.
	Changed(ctx context.Context, since time.Time, page string) (Page, error)
	// Get returns ErrGone where the item is not there, which may also mean that the project is not.
	Get(ctx context.Context, ref Ref) (*Item, error)
	// Find returns the item with the mark, or ErrGone. It may overlook one that last changed before since.
	Find(ctx context.Context, mark uuid.UUID, since time.Time) (*Item, error)
	// Comments returns all of an item's comments, oldest first.
	Comments(ctx context.Context, itemID string) ([]Comment, error)

	// Create makes the labels that the project lacks, then the item.
	Create(ctx context.Context, mark uuid.UUID, fields Fields, labels []string) (*Item, error)
	// Update writes the fields given, and no others.
	Update(ctx context.Context, ref Ref, fields Fields) (*Item, error)
	Comment(ctx context.Context, itemID string, mark uuid.UUID, body string) error
}

// Site is the part of a tenant's credentials that is no secret.
type Site struct {
	BaseURL string
	// APIURL is empty where the API is in its usual place.
	APIURL        string
	WorkspaceSlug string
}

// Account is how one tenant reaches a tracker.
type Account struct {
	Site
	Tenant string
	Token  string
}

// Project names a project of a tracker.
type Project struct {
	// Name is what a binding calls it.
	Name string
	// ID outlasts a rename, and differs for another project that takes the name.
	ID string
}

// Ref points at an item. Its mark is zero where the connector did not file it.
type Ref struct {
	ID   string
	Mark uuid.UUID
}

// Page is one part of a listing.
type Page struct {
	Items []*Item
	// Removed holds the ids of deleted items, where the tracker lists those.
	Removed    []string
	Unreadable []*UnreadableError
	// Through, where set, is the time of a change that the page covers and that no UpdatedAt shows.
	Through time.Time
	// Next is empty on the last page.
	Next string
}

// Notice is what a webhook's delivery says.
type Notice struct {
	// Project is empty where the delivery names none.
	Project string
	// Removal is true where an item may have left the project, which no listing of changes would show.
	Removal bool
}
