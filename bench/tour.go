package main

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
)

//go:embed tour.graphql
var tourSteps string

var placeholder = regexp.MustCompile(`@[a-z]+`)

// tour times each small query and mutation from one client.
func tour(ctx context.Context, r *rig) ([]report.Result, error) {
	return r.laps(ctx, 10, func(watch *stopwatch) (err error) {
		p := watch.project
		known := map[string]string{"@space": p.Space.ID.String(), "@big": p.ID.String(), "@backlog": p.Space.Statuses.Get("Backlog").ID.String(),
			"@n": fmt.Sprint(time.Now().UnixMilli() % 1e9)}
		for step := range strings.Lines(tourSteps) {
			if strings.HasPrefix(step, "#") {
				continue
			}
			if strings.Contains(step, "@letter") {
				if known["@letter"], err = watch.deadLetter(ctx, "tour"); err != nil {
					return err
				}
			}
			request := load.GraphQL(placeholder.ReplaceAllStringFunc(step, func(name string) string { return known[name] }), object{"file": nil})
			fields := rootFields(request)
			if strings.Contains(step, "$file") {
				request = withFile(request, 100_000)
			}
			body, err := watch.time("write/each/"+fields[0], request, fields)
			if err != nil && !r.tooNew(watch.name, body) {
				return err
			}
			learn(known, gjson.GetBytes(body, "data"))
		}
		return nil
	})
}

func learn(known map[string]string, answer gjson.Result) {
	for key, value := range answer.ForEach {
		if value.IsObject() {
			learn(known, value)
		} else {
			known["@"+key.Str] = value.String()
		}
	}
}

// withFile uploads so many bytes as the variable file.
func withFile(request load.Request, size int) load.Request {
	const part = "--part\r\nContent-Disposition: form-data; name=%s\r\n\r\n%s\r\n"
	return load.Request{ContentType: "multipart/form-data; boundary=part", Body: fmt.Appendf(nil, part+part+part+"--part--\r\n",
		"operations", request.Body, "map", `{"0":["variables.file"]}`, `0; filename="log.txt"`, strings.Repeat("a log line", size/10))}
}
