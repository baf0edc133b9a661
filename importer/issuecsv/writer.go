package issuecsv

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// Writer writes records as Docket's export, which Open reads back exactly.
type Writer struct {
	csv       *csv.Writer
	fields    []Field
	linkTypes []LinkType
}

// NewWriter writes the header, with a column for each field and two for each link type.
func NewWriter(dst io.Writer, fields []Field, linkTypes []LinkType) (*Writer, error) {
	// Without the byte order mark, Excel reads the file in the machine's own code page.
	if _, err := io.WriteString(dst, "\ufeff"); err != nil {
		return nil, err
	}
	var header []string
	for _, c := range docketColumns {
		header = append(header, c.header)
	}
	for _, f := range fields {
		header = append(header, fieldHeaders[f.Kind]+" ("+f.Name+")")
	}
	for _, t := range linkTypes {
		header = append(header,
			outwardHeader+" ("+joinList([]string{t.Name, t.Outward})+")", inwardHeader+" ("+joinList([]string{t.Name, t.Inward})+")")
	}
	w := &Writer{csv: csv.NewWriter(dst), fields: fields, linkTypes: linkTypes}
	return w, w.csv.Write(append(header, commentsHeader))
}

// Write adds a row. The order of the rows stands for Rank.
func (w *Writer) Write(r *Record) error {
	var cells []string
	for _, c := range docketColumns {
		cells = append(cells, guard(c.cell(r)))
	}
	for _, f := range w.fields {
		cell := ""
		if i := slices.IndexFunc(r.Values, func(v Value) bool { return v.Field == f }); i >= 0 {
			cell = valueCell(r.Values[i])
		}
		cells = append(cells, cell)
	}
	for _, t := range w.linkTypes {
		cells = append(cells, linksCell(r.Links, t.Name, false), linksCell(r.Links, t.Name, true))
	}
	var list strings.Builder
	if len(r.Comments) > 0 {
		encoder := json.NewEncoder(&list)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(r.Comments); err != nil {
			return err
		}
	}
	return w.csv.Write(append(cells, strings.TrimSpace(list.String())))
}

// Flush writes out what is buffered.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

func valueCell(v Value) string {
	switch v.Kind {
	case Number:
		return formatNumber(&v.Number) // Not guarded: -1 is to stay a number.
	case User:
		return guard(strings.TrimSuffix(joinList([]string{v.Person.Name, v.Person.Subject, v.Person.Email}), ", "))
	case MultiSelect:
		return guard(joinList(v.Texts))
	default:
		return guard(v.Texts[0])
	}
}

func linksCell(links []Link, name string, inward bool) string {
	var others []string
	for _, l := range links {
		if l.Type == name && l.Inward == inward {
			others = append(others, l.Other)
		}
	}
	return guard(joinList(others))
}
