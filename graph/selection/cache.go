package selection

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// maxPlans bounds what one operation keeps, since its Boolean variables have many combinations.
const maxPlans = 64

// plans holds what was compiled for one operation, for as long as something keeps its document.
type plans struct {
	mu    sync.RWMutex
	byKey map[planKey]cachedPlan
}

type planKey struct {
	field    *ast.Field
	object   string
	goType   reflect.Type
	switches string
}

type cachedPlan struct {
	// selections tells apart the uses of a fragment's field, each of which merges with other fields.
	selections ast.SelectionSet
	shape      *shape
}

// plan returns how to write a root field's value.
func (w *Writer) plan(op *graphql.OperationContext, fc *graphql.FieldContext, goType reflect.Type) *shape {
	all := w.plansOf(op.Operation)
	key := planKey{fc.Field.Field, fc.Object, goType, switches(op)}
	all.mu.RLock()
	cached, ok := all.byKey[key]
	all.mu.RUnlock()
	if ok && slices.Equal(cached.selections, fc.Field.Selections) {
		return cached.shape
	}

	compiled := compiler{w, op}.shape(fc.Field.Definition.Type, goType, fc.Field.Selections)
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.byKey) < maxPlans {
		all.byKey[key] = cachedPlan{fc.Field.Selections, compiled}
	}
	return compiled
}

func (w *Writer) plansOf(operation *ast.OperationDefinition) *plans {
	key := weak.Make(operation)
	all, ok := w.plans.Load(key)
	if !ok {
		if all, ok = w.plans.LoadOrStore(key, &plans{byKey: map[planKey]cachedPlan{}}); !ok {
			runtime.AddCleanup(operation, w.plans.Delete, any(key))
		}
	}
	return all.(*plans)
}

// switches encodes the Boolean variables, which are all that @skip and @include can depend on.
func switches(op *graphql.OperationContext) string {
	var spelled []byte
	for _, variable := range op.Operation.VariableDefinitions {
		if variable.Type.NamedType != "Boolean" {
			continue
		}
		state := byte('0')
		if on, _ := op.Variables[variable.Variable].(bool); on {
			state = '1'
		}
		spelled = append(spelled, state)
	}
	return string(spelled)
}
