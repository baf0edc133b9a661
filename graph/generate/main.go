// Command generate runs gqlgen, and also writes down what gqlgen bound each field to, for package selection.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/99designs/gqlgen/api"
	"github.com/99designs/gqlgen/codegen"
	"github.com/99designs/gqlgen/codegen/config"
	"github.com/99designs/gqlgen/codegen/templates"
)

func main() {
	log.SetOutput(io.Discard) // gqlgen logs each field that gets a resolver.
	cfg, err := config.LoadConfigFromDefaultLocations()
	if err == nil {
		err = api.Generate(cfg, api.AddPlugin(bindings{}))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

//go:embed bindings.gotpl
var bindingsTemplate string

// bindings is the gqlgen plugin that writes bindings.go beside the executor.
type bindings struct{}

func (bindings) Name() string { return "bindings" }

func (bindings) GenerateCode(data *codegen.Data) error {
	objects := slices.DeleteFunc(slices.Clone(data.Objects), func(o *codegen.Object) bool { return o.Root })
	var refusals []error
	for _, object := range objects {
		for _, field := range object.Fields {
			if why := unsupported(field); why != "" {
				refusals = append(refusals, fmt.Errorf("package selection cannot write %s.%s: %s", object.Name, field.Name, why))
			}
		}
	}
	if refusals != nil {
		return errors.Join(refusals...)
	}
	passive := slices.DeleteFunc(slices.Sorted(maps.Keys(data.Schema.Directives)), func(name string) bool {
		return !data.Config.Directives[name].SkipRuntime
	})
	return templates.Render(templates.Options{
		PackageName:     data.Config.Exec.Package,
		Filename:        filepath.Join(data.Config.Exec.Dir(), "bindings.go"),
		Template:        bindingsTemplate,
		Data:            map[string]any{"Objects": objects, "PassiveDirectives": passive},
		GeneratedHeader: true,
		Packages:        data.Config.Packages,
	})
}

// unsupported returns why gqlgen would resolve a field in a way that package selection does not, or "".
func unsupported(f *codegen.Field) string {
	switch {
	case f.IsResolver && !f.Batch:
		return "its resolver is not a batch resolver, so it would fan out"
	case !f.IsResolver && f.IsMap():
		return "its parent is bound to a map"
	case !f.IsResolver && (f.VOkFunc || f.HasHaser):
		return "it is bound to a method that reports presence; return a pointer instead"
	case f.TypeReference.HasEnumValues():
		return "its enum is bound with enum_values; give the Go type a MarshalGQL method instead"
	}
	return ""
}
