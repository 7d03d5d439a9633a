package gateway

import (
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

func conforms(t *testing.T, schema, value string) bool {
	t.Helper()
	decodedSchema, err := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err != nil || compiler.AddResource("schema.json", decodedSchema) != nil {
		t.Fatalf("bad schema %s", schema)
	}
	decodedValue, _ := jsonschema.UnmarshalJSON(strings.NewReader(value))
	return compiler.MustCompile("schema.json").Validate(decodedValue) == nil
}

func TestLoosenedSchemasAdmitMaskedResults(t *testing.T) {
	const placeholder, marker = `"[[PII:X:1]]"`, `"a [[SECRET:JWT]]"`
	for _, test := range []struct{ schema, actual, masked string }{
		{`{"type":["integer","null"],"minimum":5}`, `7`, placeholder},
		{`{"enum":["Ana"]}`, `"Ana"`, placeholder},
		{`{"type":"string","format":"date"}`, `"2000-01-02"`, placeholder},
		{`{"type":"string","maxLength":3}`, `"abc"`, marker},
		{`{"type":"array","uniqueItems":true}`, `["a","b"]`, `[` + marker + `,` + marker + `]`},
		{`{"prefixItems":[{"type":"number"}],"items":{"const":1}}`, `[2,1]`, `[` + placeholder + `,` + placeholder + `]`},
		{`{"oneOf":[{"$ref":"#/$defs/n"},{"type":"string","format":"email"}],"$defs":{"n":{"type":"number"}}}`, `1`, placeholder},
		{`{"propertyNames":{"format":"email"},"additionalProperties":{"type":"number"}}`, `{"a@b.c":1}`, `{` + placeholder + `:1}`},
		{`{"patternProperties":{"^e":{}},"additionalProperties":false}`, `{"e":1}`, `{` + marker + `:1}`},
		{`{"required":["Ana"],"properties":{"Ana":{}},"additionalProperties":false}`, `{"Ana":1}`, `{` + placeholder + `:1}`},
		{`{"properties":{"not":{"not":{"type":"string"}}}}`, `{"not":1}`, `{"not":` + placeholder + `}`},
	} {
		schema := wire.Raw(test.schema)
		loosening{markers: true, placeholders: strings.Contains(test.masked, "PII"), result: true}.loosen(schema)
		loosened := string(schema.Bytes())
		if conforms(t, test.schema, test.masked) || !conforms(t, loosened, test.masked) || !conforms(t, loosened, test.actual) {
			t.Errorf("%s became %s, which must newly admit %s and still admit %s", test.schema, loosened, test.masked, test.actual)
		}
	}
}
