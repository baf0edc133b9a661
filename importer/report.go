package importer

import (
	"fmt"
	"slices"
	"strings"
)

// Report says what an import did or, in a dry run, would do.
type Report struct {
	// Source is Jira, Linear or Docket.
	Source  string
	Project string
	DryRun  bool

	Issues, Comments, Parents, Links int
	// Skipped counts rows that the project has had before, and LeftOut those that ImportOptions.Only rules out.
	Skipped, LeftOut int
	// Renumbered counts issues whose number another issue has or had.
	Renumbered int
	// Waiting counts parents and links with an end that is not imported. Overtaken counts those that changes since have ruled out.
	Waiting, Overtaken int

	// Created lists, by kind, the names of what the file needed and the space lacked.
	Created []Creation
	// UnusedColumns hold values that were not imported. EmptyColumns hold none.
	UnusedColumns, EmptyColumns []string
	// UnusedUsers are the names in ImportOptions.Users that no new row has.
	UnusedUsers []string
}

// Creation is the new things of one kind.
type Creation struct {
	Kind  string
	Names []string
}

func (r *Report) created(kind, name string) {
	i := slices.IndexFunc(r.Created, func(c Creation) bool { return c.Kind == kind })
	if i < 0 {
		i, r.Created = len(r.Created), append(r.Created, Creation{Kind: kind})
	}
	r.Created[i].Names = append(r.Created[i].Names, name)
}

// String is the closing summary. Names from the file are quoted, so that none can steer the terminal.
func (r *Report) String() string {
	var b strings.Builder
	if r.DryRun {
		fmt.Fprintf(&b, "Dry run: nothing was changed. This %s export would give %s:\n", r.Source, r.Project)
	} else {
		fmt.Fprintf(&b, "Imported a %s export into %s.\n", r.Source, r.Project)
	}
	line := func(label string, value any) { fmt.Fprintf(&b, "  %-20s %v\n", label+":", value) }
	line("Issues", r.Issues)
	for _, count := range []struct {
		label string
		n     int
		note  string
	}{
		{"Comments", r.Comments, ""},
		{"Parents", r.Parents, ""},
		{"Links", r.Links, ""},
		{"Skipped", r.Skipped, " (imported before, and left as they are)"},
		{"Left out", r.LeftOut, " (by --only)"},
		{"Renumbered", r.Renumbered, fmt.Sprintf(" (from another project, or the number was taken; see the field %q)", formerKey.Name)},
		{"Waiting", r.Waiting, " (parents and links to issues that no import has brought yet; once one has, run this import again)"},
		{"Not applied", r.Overtaken, " (parents and links that changes made in Docket have ruled out)"},
	} {
		if count.n > 0 {
			line(count.label, fmt.Sprint(count.n, count.note))
		}
	}
	for _, c := range r.Created {
		const shown = 20
		list := quoted(c.Names[:min(len(c.Names), shown)])
		if len(c.Names) > shown {
			list += fmt.Sprintf(" and %d more", len(c.Names)-shown)
		}
		line("New "+c.Kind, list)
	}
	if len(r.UnusedUsers) > 0 {
		line("--user not used", quoted(r.UnusedUsers)+" (no new row has this name or account id)")
	}
	if len(r.UnusedColumns) > 0 {
		line("Columns not used", quoted(r.UnusedColumns))
	}
	if len(r.EmptyColumns) > 0 {
		line("Empty columns", quoted(r.EmptyColumns))
	}
	return b.String()
}

func quoted(names []string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = fmt.Sprintf("%q", name)
	}
	return strings.Join(list, ", ")
}
