package upstream

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// HeaderKeyword marks, in an input schema, an argument that is repeated in an HTTP header.
const HeaderKeyword = "x-mcp-header"

// binding ties an argument to its header.
type binding struct {
	path   []string
	header string
}

// bindingsOf finds the marked arguments. A mark that is no valid header name is ignored.
func bindingsOf(schema *wire.Node, path []string) (bindings []binding) {
	for _, property := range schema.Get("properties").Split(wire.AllLevels) {
		path := append(slices.Clip(path), property.Name)
		if name := property.Get(HeaderKeyword).Text(); name != "" && !strings.ContainsFunc(name, notInToken) {
			bindings = append(bindings, binding{path, "Mcp-Param-" + name})
		}
		bindings = append(bindings, bindingsOf(property, path)...)
	}
	return bindings
}

func notInToken(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
}

// headersFor repeats the arguments as they are sent, that is, with real values restored.
func headersFor(bindings []binding, arguments []byte) http.Header {
	if len(bindings) == 0 {
		return nil
	}
	root, err := wire.Parse(arguments)
	if err != nil {
		return nil
	}
	headers := http.Header{}
	for _, b := range bindings {
		value := root
		for _, name := range b.path {
			value = value.Get(name)
		}
		switch {
		case value.Is('"'):
			headers.Set(b.header, headerValue(value.Text()))
		case !value.IsNull() && !value.Is('{') && !value.Is('['):
			headers.Set(b.header, string(value.Raw))
		}
	}
	return headers
}

// headerValue wraps text that a header cannot carry as it is.
func headerValue(text string) string {
	const opening, closing = "=?base64?", "?="
	plain := text == strings.TrimSpace(text) && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if plain && !strings.HasPrefix(text, opening) {
		return text
	}
	return opening + base64.StdEncoding.EncodeToString([]byte(text)) + closing
}
