package gateway

import (
	"slices"

	"github.com/memsweep/memsweep/internal/gateway/upstream"
	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// adaptSchemas makes a tool's schemas admit what the guards put in the place of values.
// Clients validate against them, and would refuse a placeholder where a number or a format is due.
func (sc *scope) adaptSchemas(tool *wire.Node) {
	input := loosening{placeholders: len(sc.grants()) > 0}
	input.loosen(tool.Get("inputSchema"))
	output := loosening{placeholders: sc.personal, markers: sc.secrets, result: true}
	if output.placeholders || output.markers {
		output.loosen(tool.Get("outputSchema"))
	}
}

// loosening widens a JSON Schema. It only ever admits more.
type loosening struct {
	// placeholders stand for any string or number, and markers for a part of a string.
	placeholders, markers bool
	// result is set for an output schema. There keys are masked too, and two values can become one.
	result bool
}

func (l loosening) loosen(schema *wire.Node) {
	if !schema.Is('{') {
		return
	}
	// Headers for a server are built from its own schema, after values are restored.
	schema.Delete(upstream.HeaderKeyword)
	for _, member := range schema.Split(1) {
		for _, subschema := range subschemas(member) {
			l.loosen(subschema)
		}
	}
	if !l.placeholders && !l.markers {
		return
	}
	// Within these, admitting more can mean refusing more.
	schema.Delete("not", "if", "then", "else", "maxContains")
	// Two widened branches may fit one value.
	if branches := schema.Get("oneOf"); branches != nil {
		schema.Delete("oneOf")
		if schema.Get("anyOf") == nil {
			schema.Set("anyOf", branches)
		}
	}
	if l.result {
		schema.Delete("uniqueItems")
		if schema.Get("patternProperties") != nil || l.placeholders && !schema.Get("additionalProperties").Is('{') {
			schema.Delete("additionalProperties", "unevaluatedProperties")
		}
		if l.placeholders {
			schema.Delete("required", "dependentRequired")
		}
	}
	if l.refusesStandIn(schema) {
		l.admitStandIn(schema)
	}
}

func subschemas(keyword *wire.Node) []*wire.Node {
	switch keyword.Name {
	case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "allOf", "anyOf", "oneOf", "prefixItems":
		return keyword.Split(1)
	case "items", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties", "propertyNames":
		if keyword.Is('[') {
			return keyword.Split(1)
		}
		return []*wire.Node{keyword}
	}
	return nil
}

func (l loosening) refusesStandIn(schema *wire.Node) bool {
	has := func(keywords ...string) bool {
		return slices.ContainsFunc(keywords, func(keyword string) bool { return schema.Get(keyword) != nil })
	}
	declared := schema.Get("type")
	allows := func(name string) bool {
		return declared.Text() == name || slices.ContainsFunc(declared.Split(1), func(t *wire.Node) bool { return t.Text() == name })
	}
	if (declared == nil || allows("string")) && has("format", "pattern", "minLength", "maxLength", "contentEncoding") {
		return true
	}
	numeric := allows("number") || allows("integer")
	return l.placeholders && (numeric && !allows("string") || has("enum", "const") && declared.Text() != "boolean")
}

// admitStandIn turns the schema into a choice between itself and a string that holds a stand-in.
func (l loosening) admitStandIn(schema *wire.Node) {
	pattern := `\[\[PII:`
	if l.result {
		pattern = `\[\[(PII|SECRET)`
	}
	original := wire.Object()
	schema.Items = slices.DeleteFunc(schema.Items, func(member *wire.Node) bool {
		stays := slices.Contains([]string{"title", "description", "default", "$schema", "$id", "$anchor", "$defs", "definitions"}, member.Name)
		if !stays {
			original.Items = append(original.Items, member)
		}
		return !stays
	})
	standIn := wire.Object().Set("type", wire.String("string")).Set("pattern", wire.String(pattern))
	schema.Set("anyOf", wire.Array(original, standIn))
}
