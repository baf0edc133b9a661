package limit

import (
	"context"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

// tokenBytes is what a token takes as a node of a parsed document, with its position.
const tokenBytes = 256

// checkDocument holds a document that nothing has validated yet to the limits, and has the context's account pay for parsing it.
func checkDocument(ctx context.Context, query string) error {
	if len(query) > MaxDocumentBytes {
		return exceeded("The document passes the size limit of %d MiB. Send long text in variables.", MaxDocumentBytes>>20)
	}
	source := &ast.Source{Input: query}
	tokens, err := countTokens(source)
	if err != nil {
		return err
	}
	if err := budget.From(ctx).Wait(ctx, tokens*tokenBytes); err != nil {
		return err
	}
	doc, err := parser.ParseQuery(source)
	if err != nil {
		return err
	}
	if len(doc.Operations)+len(doc.Fragments) > MaxDefinitions {
		return exceeded("The document passes the limit of %d operations and fragments.", MaxDefinitions)
	}
	acyclic := map[string]bool{}
	for _, fragment := range doc.Fragments {
		if name := cycleIn(doc, fragment.SelectionSet, acyclic); name != "" {
			return fault.New(fault.InvalidInput, "The fragment %s is spread within itself.", name)
		}
	}
	e := expansion{doc: doc, reached: map[string]bool{}}
	for _, operation := range doc.Operations {
		if err := e.level([]ast.SelectionSet{operation.SelectionSet}, 1); err != nil {
			return err
		}
	}
	// Validation refuses a fragment that is unused or named twice, but only after it has worked through it.
	for _, fragment := range doc.Fragments {
		if !e.reached[fragment.Name] || fragment != doc.Fragments.ForName(fragment.Name) {
			if err := e.level([]ast.SelectionSet{fragment.SelectionSet}, 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// countTokens refuses what the parser should not see.
func countTokens(source *ast.Source) (int, error) {
	tokens := lexer.New(source)
	inArguments, nesting := false, 0
	for count := range MaxTokens + 1 {
		token, err := tokens.ReadToken()
		if err != nil {
			return 0, err
		}
		switch token.Kind {
		case lexer.EOF:
			return count, nil
		case lexer.Name:
			if len(token.Value) > MaxNameLength {
				return 0, exceeded("A name in the document passes the length limit of %d characters.", MaxNameLength)
			}
		case lexer.Int:
			_, err = strconv.ParseInt(token.Value, 10, 64)
		case lexer.Float:
			_, err = strconv.ParseFloat(token.Value, 64)
		case lexer.ParenL, lexer.ParenR:
			inArguments = token.Kind == lexer.ParenL
		case lexer.BraceL, lexer.BracketL:
			// Loose, since a level may be a list or an object. Cost makes the exact check.
			if nesting++; inArguments && nesting > MaxDepth+MaxFragmentDepth+2*MaxInputDepth {
				return 0, errInputDepth
			}
		case lexer.BraceR, lexer.BracketR:
			nesting--
		}
		// gqlgen panics on such a number where it stands for a custom scalar.
		if err != nil {
			return 0, fault.New(fault.InvalidInput, "The number at line %d, column %d is out of range.", token.Pos.Line, token.Pos.Column)
		}
	}
	return 0, exceeded("The document passes the limit of %d tokens. Send large inputs in variables.", MaxTokens)
}

// cycleIn returns a fragment that leads back to itself, which would otherwise be refused as too deep.
// acyclic holds false for the fragments being searched, and true for those that are done.
func cycleIn(doc *ast.QueryDocument, set ast.SelectionSet, acyclic map[string]bool) (name string) {
	for i := 0; i < len(set) && name == ""; i++ {
		switch s := set[i].(type) {
		case *ast.Field:
			name = cycleIn(doc, s.SelectionSet, acyclic)
		case *ast.InlineFragment:
			name = cycleIn(doc, s.SelectionSet, acyclic)
		case *ast.FragmentSpread:
			done, seen := acyclic[s.Name]
			if seen && !done {
				return s.Name
			}
			if fragment := doc.Fragments.ForName(s.Name); fragment != nil && !seen {
				acyclic[s.Name] = false
				name = cycleIn(doc, fragment.SelectionSet, acyclic)
				acyclic[s.Name] = true
			}
		}
	}
	return name
}

// expansion walks a document as the executor would, with fragments expanded and fields merged.
type expansion struct {
	doc                 *ast.QueryDocument
	reached             map[string]bool
	selections, aliases int
	values              int
}

// level checks the selection sets that merge into one object of the response.
func (e *expansion) level(sets []ast.SelectionSet, depth int) error {
	if depth > MaxDepth {
		return exceeded("The operation passes the depth limit of %d levels of fields.", MaxDepth)
	}
	var fields merged
	for _, set := range sets {
		if err := e.flatten(set, &fields, 0); err != nil {
			return err
		}
	}
	for _, key := range fields.keys {
		if below := fields.byKey[key]; slices.ContainsFunc(below, func(s ast.SelectionSet) bool { return len(s) > 0 }) {
			if err := e.level(below, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// merged holds the selection sets of an object's fields by response key.
type merged struct {
	keys  []string
	byKey map[string][]ast.SelectionSet
}

func (e *expansion) flatten(set ast.SelectionSet, into *merged, nesting int) (err error) {
	if nesting > MaxFragmentDepth {
		return exceeded("The operation passes the limit of %d fragments nested in each other.", MaxFragmentDepth)
	}
	if e.selections += len(set); e.selections > MaxSelections {
		return exceeded("With its fragments expanded, the document passes the limit of %d selections.", MaxSelections)
	}
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			e.count(s.Arguments, s.Directives)
			err = e.field(s, into)
		case *ast.InlineFragment:
			e.count(nil, s.Directives)
			err = e.flatten(s.SelectionSet, into, nesting+1)
		case *ast.FragmentSpread:
			e.count(nil, s.Directives)
			if fragment := e.doc.Fragments.ForName(s.Name); fragment != nil {
				e.reached[s.Name] = true
				e.count(nil, fragment.Directives)
				err = e.flatten(fragment.SelectionSet, into, nesting+1)
			}
		}
		if err != nil {
			return err
		}
		if e.values > MaxLiterals {
			return exceeded("With its fragments expanded, the document passes the limit of %d literal values and directives.", MaxLiterals)
		}
	}
	return nil
}

// count adds up what validation reads again for each operation that reaches it.
func (e *expansion) count(arguments ast.ArgumentList, directives ast.DirectiveList) {
	for _, argument := range arguments {
		e.countValue(argument.Value)
	}
	for _, directive := range directives {
		e.values++
		e.count(directive.Arguments, nil)
	}
}

func (e *expansion) countValue(value *ast.Value) {
	e.values += 1 + len(value.Raw)/128
	for _, child := range value.Children {
		e.countValue(child.Value)
	}
}

func (e *expansion) field(f *ast.Field, into *merged) error {
	if into.byKey == nil {
		into.byKey = map[string][]ast.SelectionSet{}
	}
	same := append(into.byKey[f.Alias], f.SelectionSet) //nolint:gocritic // stored on the next line
	into.byKey[f.Alias] = same
	if len(same) > MaxRepeats {
		return exceeded("The field %s passes the limit of %d repeats in one selection.", f.Alias, MaxRepeats)
	}
	if len(same) > 1 {
		return nil
	}
	into.keys = append(into.keys, f.Alias)
	if f.Alias != f.Name {
		if e.aliases++; e.aliases > MaxAliases {
			return exceeded("The document passes the limit of %d aliases.", MaxAliases)
		}
	}
	return nil
}
