package language

import (
	"slices"
	"strings"
	"unicode"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// expand returns a copy of a filter with its queries compiled and its names replaced.
// All else stays in its place, so that a later refusal names the right input field.
func (v *vocabulary) expand(at string, given *issue.Filter) *issue.Filter {
	if given == nil || v.Err != nil {
		return given
	}
	f := new(*given)
	f.And, f.Or, f.Not = each(at+".and", f.And, v.expand), each(at+".or", f.Or, v.expand), v.expand(at+".not", f.Not)
	for _, s := range spellings {
		if ids, ok := s.in(f).(**issue.IDFilter); ok && *ids != nil {
			*ids = v.expandIDs(at+"."+s.field, s.refers, *ids)
		}
	}
	if link := f.Link; link != nil {
		f.Link = &issue.LinkFilter{
			Type: v.expandIDs(at+".link.type", linkTypes, link.Type), Direction: link.Direction, Issue: v.expand(at+".link.issue", link.Issue),
		}
	}

	var compiled []*node
	if custom := f.CustomField; custom != nil && !isID(custom.FieldID) {
		compiled, f.CustomField = v.describeField(at+".customField", custom), nil
	} else if custom != nil && custom.Option != nil {
		if def := v.field(keyword(custom.FieldID)); def != nil && def.Type.HasOptions() {
			f.CustomField = new(*custom)
			f.CustomField.Option = v.expandIDs(at+".customField.option", v.choicesOf(def), custom.Option)
		}
	}
	if f.Query != nil {
		compiled, f.Query = append(compiled, v.parse(at+".query", *f.Query)), nil
	}
	if compiled == nil {
		return f
	}
	return Both(f, v.build(v.bind(join(allOf, compiled))))
}

func (v *vocabulary) expandIDs(at string, r *referent, f *issue.IDFilter) *issue.IDFilter {
	if r == projects {
		v.mustIdentify(r, store.Filter(refValues(at, f.In), value.isPlainlyName))
	}
	if f == nil || !r.named || !slices.ContainsFunc(f.In, func(ref string) bool { return !isID(ref) }) {
		return f
	}
	v.pieces += pieces(len(f.In))
	v.Fail(v.pieces.check(at + ".in"))
	return &issue.IDFilter{In: among(v.mustIdentify(r, refValues(at, f.In))).In, IsEmpty: f.IsEmpty}
}

// isPlainlyName reports whether a value is meant as a name or an email address, rather than as a key or a subject that may be unknown.
func (v value) isPlainlyName() bool {
	return strings.ContainsFunc(v.text, func(r rune) bool { return r == '@' || unicode.IsSpace(r) })
}
