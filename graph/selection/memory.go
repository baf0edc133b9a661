package selection

import "reflect"

const (
	// payStep is how many bytes a run owes before it pays, to keep the budget's lock off the path of small answers.
	payStep = 4 << 10
	// parentBytes is what a batch takes for a parent: its entry, and as much again as the slice grows.
	parentBytes = 32
	// indexedBytes is what a parent takes in a batch's index, and rowBytes what each of its occurrences takes.
	indexedBytes, rowBytes = 48, 8
)

// hold counts n more bytes of the first pass's structures.
func (r *run) hold(n int) {
	if r.structures += n; r.owed() >= payStep {
		r.pay()
	}
}

// owed counts the answer twice, since gqlgen copies it into the response.
func (r *run) owed() int { return r.structures + 2*r.size - r.taken }

// pay takes what the run owes from the request's account, or stops the run.
func (r *run) pay() {
	if owed := r.owed(); owed >= payStep && !r.over {
		if r.refusal = r.account.Take(owed); r.refusal != nil {
			r.over = true
			return
		}
		r.taken += owed
	}
}

// release gives back all that the run has taken but what its answer needs.
func (r *run) release() {
	if r.structures = 0; r.over {
		r.size = 0
	}
	r.account.Give(max(-r.owed(), 0))
}

// sizeOf returns the bytes of a column's values, with the elements of those that are lists.
func sizeOf(values reflect.Value) int {
	if !values.IsValid() {
		return 0
	}
	value := values.Type().Elem()
	size := values.Len() * int(value.Size())
	if value.Kind() == reflect.Slice {
		for row := range values.Len() {
			size += values.Index(row).Len() * int(value.Elem().Size())
		}
	}
	return size
}
