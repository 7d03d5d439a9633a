package gateway

import (
	"errors"
	"net/url"
	"strings"
	"sync"

	"github.com/memsweep/memsweep/internal/gateway/upstream"
	"github.com/memsweep/memsweep/internal/gateway/wire"
)

// maxURIs bounds the URIs that a session remembers.
const maxURIs = 100_000

var errTooManyURIs = errors.New("the session has seen too many resource URIs; start a new one")

// location is a resource as its server knows it.
type location struct {
	server *upstream.Server
	uri    string
}

// uriTable leads from the URIs that a client was shown back to the real ones. A real URI thus only
// ever returns to the server that it came from.
type uriTable struct {
	mu    sync.Mutex
	exact map[string]location
	// prefixes holds the literal start of each template.
	prefixes map[string]location
}

// addURI masks a URI or a template, also where it is percent-encoded, and remembers the real one.
func (m *masking) addURI(node *wire.Node) {
	actual := location{m.server, node.Text()}
	readable := actual.uri
	// Decoding brings values to light, but can also break up the credentials of a URL.
	if decoded, err := url.PathUnescape(actual.uri); err == nil && decoded != actual.uri && m.guard.CheckText("", actual.uri) == nil {
		readable = decoded
	}
	m.parts = append(m.parts, &part{uri, wire.String(readable).Raw, func(masked []byte, changed bool) error {
		shown := actual.uri
		if changed {
			shown = (&wire.Node{Raw: masked}).Text()
		} else if len(m.servers) == 1 {
			return nil
		}
		shown, err := m.uris.add(shown, actual, node.Name == "uriTemplate")
		if shown != actual.uri {
			node.Replace(wire.String(shown).Raw)
		}
		return err
	}})
}

// add returns the URI to show. If another server has already used it, the server's name goes before its scheme.
func (t *uriTable) add(shown string, actual location, template bool) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exact == nil {
		t.exact, t.prefixes = map[string]location{}, map[string]location{}
	}
	taken := func() bool {
		owner, ok := t.exact[shown]
		if template && !ok {
			owner, ok = t.prefixes[literalStart(shown)]
		}
		return ok && owner.server != actual.server
	}
	for taken() {
		shown = strings.ReplaceAll(actual.server.Name(), "_", "-") + "+" + shown
	}
	if _, ok := t.exact[shown]; !ok && len(t.exact) >= maxURIs {
		return "", errTooManyURIs
	}
	t.exact[shown] = actual
	if template {
		t.prefixes[literalStart(shown)] = location{actual.server, literalStart(actual.uri)}
	}
	return shown, nil
}

func literalStart(template string) string {
	start, _, _ := strings.Cut(template, "{")
	return start
}

// find looks for the URI itself, and then for the template with the longest literal start.
func (t *uriTable) find(shown string) (found location, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if found, ok = t.exact[shown]; ok {
		return found, true
	}
	longest := -1
	for prefix, start := range t.prefixes {
		if rest, matches := strings.CutPrefix(shown, prefix); matches && len(prefix) > longest {
			found, longest = location{start.server, start.uri + rest}, len(prefix)
		}
	}
	return found, longest >= 0
}
