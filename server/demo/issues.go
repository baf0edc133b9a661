package demo

import (
	_ "embed"
	"encoding/csv"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/admin"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/link"
	"github.com/docket/docket/store/sprint"
)

// issuesCSV is in the order of its keys, since a project numbers its issues as they come.
//
//go:embed issues.csv
var issuesCSV string

var descriptions = map[string]string{
	"WEB-1": "Four in ten customers who start to pay give up. Cut the steps, and the typing in each.",
	"WEB-2": "Offer the wallet on the basket and the product page wherever the device has one, " +
		"and take the address from it too.",
	"WEB-5": "Ask only for an email address. Offer to keep the details as an account after the order is placed.",
	"WEB-6": "1. Put two items in the basket.\n2. Apply the coupon SPRING10.\n3. Remove it.\n\n" +
		"The line for the coupon goes, but the total stays 10% too low.",
	"WEB-9":  "Closing the basket with Escape should put the focus back on the button that opened it.",
	"WEB-23": "The token should be spent by its first use.",
}

func (f *filler) addIssues() {
	rows, err := csv.NewReader(strings.NewReader(issuesCSV)).ReadAll()
	if err != nil {
		f.err = err
		return
	}
	for _, row := range rows[1:] {
		key, kind, status, priority, assignee, labels, points, sprintNumber, parent, title :=
			row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8], row[9]
		projectKey, _, _ := strings.Cut(key, "-")
		estimate, _ := strconv.ParseFloat(points, 64) // Empty is none.
		in := issue.CreateInput{
			ProjectID: projectKey, Title: title, Description: optional(descriptions[key]), TypeID: f.id(kind), StatusID: f.id(status),
			Priority: new(issue.Priority), AssigneeID: optional(assignee), LabelIDs: f.idsOf(strings.Fields(labels)...),
			Estimate: optional(estimate), SprintID: f.id("Sprint " + sprintNumber), ParentID: optional(parent),
		}
		if err := in.Priority.UnmarshalGQL(priority); err != nil {
			f.err = err
		}
		do(f, issue.Create, in)
	}
}

// addHistory plays what the team has done since it wrote the issues.
func (f *filler) addHistory() {
	do(f, admin.CompleteSprint, admin.EndSprintInput{ID: f.ids["Sprint 1"], MoveToSprintID: f.id("Sprint 2")})
	do(f, sprint.Start, store.ByRef{ID: f.ids["Sprint 2"]})
	do(f, issue.Move, issue.MoveInput{ID: "WEB-6", BeforeID: new("WEB-1")})
	do(f, issue.Delete, store.ByRef{ID: "WEB-39"})
	do(f, issue.Transfer, issue.TransferInput{ID: "WEB-40", ProjectID: "OPS"})

	f.as("frontend").edit("WEB-2", issue.Patch{DueDate: graphql.OmittableOf(f.day(8)), SetCustomFields: []*field.Input{
		{FieldID: f.ids["Platforms"], OptionIDs: f.idsOf("Web", "iOS")},
		{FieldID: f.ids["Feature flag"], Text: new("wallet-payments")},
		{FieldID: f.ids["Release date"], Date: f.day(12)},
		{FieldID: f.ids["Reviewer"], UserID: new("backend")},
	}})
	f.as("designer").say("WEB-2", "The buttons are ready in WEB-4. The dark one goes on the basket.")
	f.as("frontend").say("WEB-2", "It works against the sandbox. What is left is the error state for a declined card.")

	f.as("tester")
	f.triage("WEB-6", "Critical", 212)
	f.triage("WEB-9", "Major", 35)
	f.triage("WEB-15", "Major", 90)
	f.triage("WEB-29", "Minor", 12)
	f.edit("WEB-6", issue.Patch{DueDate: graphql.OmittableOf(f.day(1))})
	f.say("WEB-6", "It happens only when the coupon is removed on the payment step. The log is attached.")
	const log = "apply SPRING10: total 90.00\nremove SPRING10: total 90.00\n"
	do(f, attachment.Create, attachment.CreateInput{IssueID: "WEB-6", File: graphql.Upload{
		File: strings.NewReader(log), Filename: "basket.log", Size: int64(len(log)), ContentType: "text/plain",
	}})
	f.link("WEB-24", "duplicates", "WEB-6")

	f.as("backend").say("WEB-6", "The total is cached by basket, and removing a coupon does not clear it.")
	f.link("WEB-6", "blocks", "WEB-2")
	f.link("OPS-2", "relates to", "WEB-1")
}

func (f *filler) edit(key string, patch issue.Patch) {
	do(f, issue.Update, issue.UpdateInput{ID: key, Patch: &patch})
}

func (f *filler) triage(key, severity string, customers float64) {
	f.edit(key, issue.Patch{SetCustomFields: []*field.Input{
		{FieldID: f.ids["Severity"], OptionID: f.id(severity)},
		{FieldID: f.ids["Customers affected"], Number: &customers},
	}})
}

func (f *filler) say(key, body string) {
	do(f, comment.Create, comment.CreateInput{IssueID: key, Body: body})
}

func (f *filler) link(source, kind, target string) {
	do(f, link.Create, link.CreateInput{SourceID: source, TypeID: f.ids[kind], TargetID: target})
}
