package overhttp

import (
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/store/budget"
)

// Around returns the JSON before and after a response's data. There is no data entry unless execution began.
func Around(response *graphql.Response) (head, tail []byte) {
	head, tail = []byte(`{"data":`), []byte(`}`)
	if len(response.Errors) > 0 || len(response.Extensions) > 0 {
		rest, err := json.Marshal(struct {
			Errors     gqlerror.List  `json:"errors,omitempty"`
			Extensions map[string]any `json:"extensions,omitempty"`
		}{response.Errors, response.Extensions})
		if err != nil {
			panic(err) // the server's recovery answers INTERNAL
		}
		if head = rest[:len(rest)-1]; len(response.Data) > 0 {
			head = append(head, `,"data":`...)
		}
	}
	return head, tail
}

// Sender returns a sender that can drop the client of a response.
func Sender(memory *budget.Budget, w http.ResponseWriter) *budget.Sender {
	return memory.Sender(func() { _ = http.NewResponseController(w).SetWriteDeadline(time.Now()) })
}

func send(w http.ResponseWriter, r *http.Request, status int, response *graphql.Response) {
	head, tail := Around(response)
	// The time to read the answer starts now, however long it took to make. A test's recorder takes no deadline.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(TransferTime))
	size := len(head) + len(response.Data) + len(tail)
	if size < minCompressed { // It fits the connection's own buffer.
		writeHeader(w, status, size)
		for _, part := range [...][]byte{head, response.Data, tail} {
			_, _ = w.Write(part) // a client that has gone needs no answer
		}
		return
	}
	account := budget.From(r.Context())
	sender := Sender(account.Budget(), w)
	write := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		writeHeader(w, status, size)
		_ = sender.Send(w, head, response.Data, tail)
	})
	if r.Header.Get("Accept-Encoding") != "" && account.Take(compressorBytes) == nil {
		write = compressed(write)
	}
	write(w, r)
}

func writeHeader(w http.ResponseWriter, status, size int) {
	w.Header().Set("Content-Length", strconv.Itoa(size))
	w.WriteHeader(status)
}
