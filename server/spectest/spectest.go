// Package spectest holds JSON to the schemas of the AsyncAPI and OpenAPI documents in docs/.
package spectest

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server/envtest"
)

// Document is one file of docs/.
type Document struct {
	// JSON is the whole document.
	JSON []byte

	compiler *jsonschema.Compiler
}

const location = "urn:docket:document"

// Load reads a YAML file of docs/.
func Load(t testing.TB, name string) *Document {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(envtest.Root(t), "docs", name))
	require.NoError(t, err)
	d := &Document{compiler: jsonschema.NewCompiler()}
	d.JSON, err = yaml.YAMLToJSON(source)
	require.NoError(t, err)
	d.compiler.AssertFormat()
	require.NoError(t, d.compiler.AddResource(location, parse(t, d.JSON)))
	return d
}

// Require fails the test unless the value fits the schema at the JSON pointer and has no property that it leaves out.
func (d *Document) Require(t testing.TB, pointer string, value []byte) {
	t.Helper()
	closed := "urn:docket:closed:" + pointer
	// Adding it fails only where an earlier call has.
	_ = d.compiler.AddResource(closed, map[string]any{"$ref": location + "#" + pointer, "unevaluatedProperties": false})
	schema, err := d.compiler.Compile(closed)
	require.NoError(t, err)
	require.NoError(t, schema.Validate(parse(t, value)), "%s", value)
}

func parse(t testing.TB, text []byte) any {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	require.NoError(t, err)
	return value
}
