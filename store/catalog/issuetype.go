package catalog

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
)

// IssueType is a kind of issue, such as Bug.
type IssueType struct {
	bun.BaseModel `bun:"table:issue_type"`
	Named
	// IsDefault marks the type of a new issue that names none.
	IsDefault bool
}

// IssueTypes are oldest first.
var IssueTypes = store.NewCached[IssueType]("issue type", oldestFirst)

// CreateIssueTypeInput describes a new issue type.
type CreateIssueTypeInput struct {
	SpaceID string
	Name    string
}

// CreateIssueType adds an issue type to a space. It needs ADMIN.
func CreateIssueType(ctx context.Context, tx *store.Tx, in CreateIssueTypeInput) (*IssueType, error) {
	space, err := Lock(ctx, tx, in.SpaceID, access.Admin)
	if err != nil {
		return nil, err
	}
	var check store.Check
	issueType := &IssueType{Named: named(space, check.Name("name", in.Name))}
	return save(ctx, tx, IssueTypes, issueType, check.Err)
}

// UpdateIssueTypeInput holds what is to change in an issue type.
type UpdateIssueTypeInput struct {
	ID          string
	Name        *string
	MakeDefault bool
}

// UpdateIssueType changes an issue type. It needs ADMIN.
func UpdateIssueType(ctx context.Context, tx *store.Tx, in UpdateIssueTypeInput) (*IssueType, error) {
	issueType, err := EditAs(ctx, tx, IssueTypes, in.ID, access.Admin, change.NamesOnly)
	if err != nil {
		return nil, err
	}
	var check store.Check
	check.PatchName("name", &issueType.Name, in.Name)
	if in.MakeDefault {
		makeDefault(tx, "issue_type", issueType.SpaceID)
		issueType.IsDefault = true
	}
	return save(ctx, tx, IssueTypes, issueType, check.Err)
}
