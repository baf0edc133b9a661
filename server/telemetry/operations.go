package telemetry

import (
	"context"
	"fmt"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

var (
	operationSeconds = must(meter.Float64Histogram("docket.operation.duration", metric.WithUnit("s"),
		metric.WithDescription("How long queries and mutations ran, by their first field."),
		metric.WithExplicitBucketBoundaries(.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 30)))
	errorsAnswered = must(meter.Int64Counter("docket.errors", metric.WithDescription("Answers with an error, by the first error's code.")))
)

// Operations is a gqlgen extension that traces and times operations and counts their errors.
// Add it before the others, so that it sees all that they do.
type Operations struct{}

// ExtensionName implements graphql.HandlerExtension.
func (Operations) ExtensionName() string { return "Telemetry" }

// Validate implements graphql.HandlerExtension.
func (Operations) Validate(graphql.ExecutableSchema) error { return nil }

// InterceptOperation spans a query or a mutation. A subscription may last for hours, so its span covers only its start.
func (Operations) InterceptOperation(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	start, operation := time.Now(), graphql.GetOperationContext(ctx).Operation
	// The schema bounds these names. The operation's own name is the client's to choose.
	name := string(operation.Operation) + " " + firstField(operation.SelectionSet)
	tenant := tenantOf(ctx)
	note(ctx, func(r *request) { r.tenant, r.operation = tenant, name })

	traced, span := tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindServer))
	if span.IsRecording() {
		span.SetAttributes(attribute.String("graphql.operation.type", string(operation.Operation)),
			attribute.String("graphql.operation.name", fmt.Sprintf("%.64s", operation.Name)),
			attribute.String("docket.tenant", tenant), attribute.String("docket.request_id", RequestID(ctx)))
	}
	if operation.Operation == ast.Subscription {
		defer span.End()
		return next(ctx)
	}
	respond, answered := next(traced), false
	return func(ctx context.Context) *graphql.Response {
		// Streaming transports ask again, to learn that there is no more.
		if answered {
			return respond(ctx)
		}
		answered = true
		defer span.End()
		response := respond(ctx)
		if code := firstCode(response); code != "" {
			span.SetStatus(codes.Error, code)
		}
		if operationSeconds.Enabled(ctx) {
			operationSeconds.Record(ctx, time.Since(start).Seconds(), metric.WithAttributes(attribute.String("operation", name)))
		}
		return response
	}
}

// InterceptResponse also sees the requests that never became operations, and each event of a subscription.
func (Operations) InterceptResponse(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	response := next(ctx)
	if code := firstCode(response); code != "" {
		Refused(ctx, fault.Code(code))
	}
	return response
}

// Refused counts an error and names it in the request's log line, with the tenant, since no operation may have begun.
func Refused(ctx context.Context, code fault.Code) {
	note(ctx, func(r *request) { r.tenant, r.code = tenantOf(ctx), string(code) })
	errorsAnswered.Add(ctx, 1, metric.WithAttributes(attribute.String("code", string(code))))
}

func tenantOf(ctx context.Context) string {
	if actor := access.ActorOf(ctx); actor != nil {
		return actor.Tenant
	}
	return ""
}

func firstCode(response *graphql.Response) string {
	if response == nil || len(response.Errors) == 0 {
		return ""
	}
	if code := response.Errors[0].Extensions["code"]; code != nil {
		return fmt.Sprint(code)
	}
	return string(fault.Internal)
}

// firstField passes over __typename, which client libraries add, unless there is nothing else.
func firstField(selections ast.SelectionSet) string {
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			if selection.Name != "__typename" {
				return selection.Name
			}
		case *ast.InlineFragment:
			return firstField(selection.SelectionSet)
		case *ast.FragmentSpread:
			return firstField(selection.Definition.SelectionSet)
		}
	}
	return "__typename"
}
