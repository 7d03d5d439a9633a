package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// These bound the work that aliases can multiply.
const maxNodes, maxMerges = 200_000, 1000

// lines maps a place in the file, such as "secrets.allow[2].regex", to its line.
type lines map[string]int

// errorf describes a fault at a place, on its line or that of the nearest place above it.
func (l lines) errorf(place, format string, args ...any) error {
	known := place
	for known != "" && l[known] == 0 {
		known = known[:max(strings.LastIndexAny(known, ".["), 0)]
	}
	if place == "" {
		place = "the policy"
	}
	return fmt.Errorf("line %d: %s %s", max(l[known], 1), place, fmt.Sprintf(format, args...))
}

// decode fills p. The library's own complaints about keys and types quote the input, so the tree
// is first checked against p's type.
func decode(data []byte, p *Policy) (lines, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	shape := shape{lines: lines{}}
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return shape.lines, nil
		case err != nil:
			return nil, syntaxError(err)
		}
		root := document.Content[0]
		if isNull(root) {
			continue
		}
		if shape.nodes > 0 {
			return nil, fmt.Errorf("line %d: a second YAML document starts here; merge it into the first", document.Line)
		}
		if err := shape.check(root, reflect.TypeFor[Policy](), ""); err != nil {
			return nil, err
		}
		if root.Decode(p) != nil {
			return nil, errors.New("a YAML tag, alias or merge cannot be resolved; write the value out")
		}
	}
}

func syntaxError(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	switch {
	case strings.Contains(message, "unknown anchor"): // The library would quote it.
		return errors.New("a value starts with * but names no YAML anchor; put it in quotation marks")
	case strings.Contains(message, "UTF-"), strings.Contains(message, "control characters"), strings.Contains(message, "Unicode"):
		return errors.New("the file is not UTF-8 text, or UTF-16 with a byte order mark; save it as UTF-8")
	case strings.Contains(message, "cannot start any token"):
		return fmt.Errorf("%s; indent with spaces, and put a value that starts with @ in quotation marks", message)
	case strings.Contains(message, "unknown escape"):
		return fmt.Errorf("%s; put a regex or a Windows path in single quotation marks", message)
	}
	return fmt.Errorf("%s; correct the YAML there", message)
}

// shape checks a tree against a type, notes the lines, and expands the short forms in place.
type shape struct {
	lines         lines
	nodes, merges int
}

func (s *shape) check(node *yaml.Node, want reflect.Type, place string) error {
	if s.lines[place] == 0 {
		s.lines[place] = node.Line
	}
	if s.nodes++; s.nodes > maxNodes {
		return s.lines.errorf("", "expands to more than %d values; use fewer aliases", maxNodes)
	}
	if node.Kind == yaml.AliasNode {
		*node = *node.Alias
	}
	if isNull(node) {
		if want.Kind() == reflect.Pointer { // A bare "redact:" is meant to turn the guard on.
			*node = yaml.Node{Kind: yaml.MappingNode}
		}
		return nil
	}
	switch want.Kind() {
	case reflect.Pointer:
		return s.check(node, want.Elem(), place)
	case reflect.Struct, reflect.Map:
		return s.mapping(node, want, place)
	case reflect.Slice:
		return s.list(node, want.Elem(), place)
	case reflect.Int:
		if _, err := strconv.Atoi(strings.TrimSuffix(node.Value, ".0")); err != nil {
			return s.lines.errorf(place, "must be a whole number")
		}
		*node = yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSuffix(node.Value, ".0")}
	default:
		if node.Kind != yaml.ScalarNode {
			return s.lines.errorf(place, "must be text; put it in quotation marks")
		}
	}
	return nil
}

func (s *shape) list(node *yaml.Node, item reflect.Type, place string) error {
	if only := *node; node.Kind == yaml.ScalarNode && !strings.ContainsAny(node.Value, ", ") {
		*node = yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{&only}}
	}
	if node.Kind != yaml.SequenceNode {
		return s.lines.errorf(place, "must be a list, as in [first, second]")
	}
	for i, child := range node.Content {
		if err := s.check(child, item, index(place, i)); err != nil {
			return err
		}
		if isNull(child) {
			return s.lines.errorf(index(place, i), "is empty; fill it in or remove it")
		}
	}
	return nil
}

func (s *shape) mapping(node *yaml.Node, want reflect.Type, place string) error {
	if tool := *node; node.Kind == yaml.ScalarNode && want == reflect.TypeFor[Restore]() {
		*node = yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "tool"}, &tool}}
	}
	if node.Kind != yaml.MappingNode {
		return s.lines.errorf(place, `must hold "key: value" pairs, with a space after each colon`)
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if key.Tag == "!!merge" {
			if err := s.merge(value, want, place); err != nil {
				return err
			}
			continue
		}
		inner := member(place, key.Value)
		s.lines[inner] = key.Line
		valueType, known := memberType(want, key.Value)
		switch {
		case !known:
			return s.lines.errorf(inner, "is an unknown key; the keys there are %s", strings.Join(slices.Sorted(maps.Keys(keys(want))), ", "))
		case seen[key.Value]:
			return s.lines.errorf(inner, "is given twice; merge the two")
		}
		seen[key.Value] = true
		if err := s.check(value, valueType, inner); err != nil {
			return err
		}
	}
	return nil
}

func (s *shape) merge(value *yaml.Node, want reflect.Type, place string) error {
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	if s.merges++; s.merges > maxMerges {
		return s.lines.errorf("", "has a merge that holds itself, or more than %d; write the values out", maxMerges)
	}
	for _, source := range sources {
		if err := s.check(source, want, place); err != nil {
			return err
		}
	}
	return nil
}

func memberType(container reflect.Type, key string) (reflect.Type, bool) {
	if container.Kind() == reflect.Map {
		return container.Elem(), true
	}
	found, ok := keys(container)[key]
	return found, ok
}

// keys returns the YAML keys of a struct, with their types.
func keys(container reflect.Type) map[string]reflect.Type {
	found := map[string]reflect.Type{}
	for field := range container.Fields() {
		switch tag := field.Tag.Get("yaml"); tag {
		case "-":
		case ",inline":
			maps.Copy(found, keys(field.Type))
		default:
			found[tag] = field.Type
		}
	}
	return found
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func index(place string, i int) string { return place + "[" + strconv.Itoa(i) + "]" }

// member extends a place by a key. A key that is not a short, plain word may be a pasted secret,
// and is left out.
func member(place, key string) string {
	const longestWord, mostDigits = 19, 2
	odd := strings.Map(func(r rune) rune {
		if 'a' <= r|0x20 && r|0x20 <= 'z' || r == '_' || r == '-' {
			return -1
		}
		return r
	}, key)
	if len(key) > longestWord || len(odd) > mostDigits || strings.Trim(odd, "0123456789") != "" {
		key = "…"
	}
	if place == "" {
		return key
	}
	return place + "." + key
}
