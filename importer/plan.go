package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/docket/docket/importer/issuecsv"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/imported"
)

// maxRows bounds the index, which is all that an import keeps in memory for each row.
const maxRows = 1_000_000

// entry is a row in the index.
type entry struct {
	ref, parent, rank string
	row               int
	// number is the one to keep, and zero where the project is to give its next.
	number int
	// at is zero for a row that is not to be imported.
	at span
}

// check reads the whole file, and changes nothing. It leaves the rows to import in the
// spool, their entries in rank order in the queue, and what they refer to in the needs.
func (j *job) check(ctx context.Context) error {
	if j.file.Len() > maxRows {
		return fmt.Errorf("the file has %d rows, and the limit is %d; split it, and import the parts one after another", j.file.Len(), maxRows)
	}
	var batch []*issuecsv.Record
	prefixes, names := map[string]int{}, map[string]string{}
	for record, err := range j.file.Records() {
		if err != nil {
			return err
		}
		if prefixes[record.Prefix]++; names[record.Prefix] == "" {
			names[record.Prefix] = record.Project
		}
		if j.Only != "" && !strings.EqualFold(record.Prefix, j.Only) {
			j.report.LeftOut++
			continue
		}
		if batch = append(batch, record); len(batch) == store.MaxBatch {
			if err := j.checkBatch(ctx, batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	if err := cmp.Or(j.checkBatch(ctx, batch), j.checkAncestry()); err != nil {
		return err
	}
	delete(prefixes, "")
	if j.Only != "" && len(j.entries) == 0 {
		return fmt.Errorf("no key starts with %s-; the file has %q", j.Only, slices.Sorted(maps.Keys(prefixes)))
	}
	kept := j.keptPrefix(prefixes)
	j.projectName = names[kept]
	j.queueRows(kept)
	return nil
}

func (j *job) checkBatch(ctx context.Context, batch []*issuecsv.Record) error {
	known, err := store.Read(ctx, j.db, j.actor, func(tx *store.Tx) ([]bool, error) { return j.known(ctx, tx, batch) })
	if err != nil {
		return err
	}
	for i, record := range batch {
		e := &entry{ref: record.Ref(), parent: record.Parent, rank: record.Rank, row: record.Row, number: record.Number}
		j.entries = append(j.entries, e)
		for _, name := range []string{record.Key, record.ID} {
			if other := j.byName[name]; other != nil && other != e {
				return j.file.BlameIdentity(e.row, "%s is also in row %d; delete one of the two", name, other.row)
			} else if name != "" {
				j.byName[name] = e
			}
		}
		if known[i] {
			j.report.Skipped++
			continue
		}
		j.needs.add(record)
		if e.at, err = j.spool.put(record); err != nil {
			return err
		}
	}
	j.progress("Checking", len(j.entries)+j.report.LeftOut, j.file.Len())
	return nil
}

// known reports which of the records the project has had.
func (j *job) known(ctx context.Context, tx *store.Tx, records []*issuecsv.Record) ([]bool, error) {
	return imported.Known(ctx, tx, j.projectID, store.Map(records, func(r *issuecsv.Record) imported.Source {
		return imported.Source{Key: r.Key, ID: r.ID}
	}))
}

// checkAncestry refuses an issue that is its own ancestor. It passes each row once.
func (j *job) checkAncestry() error {
	reachedFrom := make(map[*entry]*entry)
	for _, start := range j.entries {
		e := start
		for ; e != nil && e.parent != "" && reachedFrom[e] == nil; e = j.byName[e.parent] {
			reachedFrom[e] = start
		}
		if reachedFrom[e] == start {
			return j.file.BlameParent(e.row, "the parent %s makes %s its own ancestor", e.parent, e.ref)
		}
	}
	return nil
}

// keptPrefix returns whose numbers to keep, where the file holds several projects: the one with our key, or else the largest.
func (j *job) keptPrefix(rows map[string]int) string {
	if own := strings.ToUpper(cmp.Or(j.Only, j.Project)); rows[own] > 0 {
		return own
	}
	kept := ""
	for _, prefix := range slices.Sorted(maps.Keys(rows)) {
		if rows[prefix] > rows[kept] {
			kept = prefix
		}
	}
	return kept
}

func (j *job) queueRows(kept string) {
	j.queue = store.Filter(j.entries, func(e *entry) bool { return e.at != span{} })
	for _, e := range j.queue {
		if e.number != 0 && !strings.HasPrefix(e.ref, kept+"-") {
			j.renumber(e)
		}
	}
	slices.SortStableFunc(j.queue, func(a, b *entry) int {
		if a.rank == "" || b.rank == "" {
			return strings.Compare(b.rank, a.rank) // Rows with no rank go last.
		}
		return strings.Compare(a.rank, b.rank)
	})
}

// formerKey keeps the key of an issue that cannot keep its number.
var formerKey = issuecsv.Field{Name: "Former key", Kind: issuecsv.Text}

func (j *job) renumber(e *entry) {
	e.number = 0
	j.report.Renumbered++
	j.needs.addValue(issuecsv.Value{Field: formerKey})
}

// reserveNumbers runs under the project's lock.
func (j *job) reserveNumbers(ctx context.Context, tx *store.Tx) error {
	numbered := store.Filter(j.queue, func(e *entry) bool { return e.number != 0 })
	taken, err := imported.Reserve(ctx, tx, j.projectID, store.Map(numbered, func(e *entry) int { return e.number }))
	slices.Sort(taken)
	for _, e := range numbered {
		if _, found := slices.BinarySearch(taken, e.number); found {
			j.renumber(e)
		}
	}
	return err
}
