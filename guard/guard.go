// Package guard keeps credentials out of a memory store. Call it before the text goes anywhere
// else, be it a translator, an embedder or the database:
//
//	if err := g.CheckWrite(guard.Write{Content: content}); err != nil {
//		return err // An *Error, safe to show.
//	}
//
// It rejects and never redacts. Only known credential formats count, so personal data and random
// strings pass. It rejects a text exactly when scan-secrets, under the same settings, gives that
// text a write-path finding, or when the text is past a limit and cannot be checked.
//
// The code, the message prefixes and the detector names of an [Error] are stable.
package guard

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"unsafe"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/jsonwalk"
)

// Guard is immutable and safe for concurrent use.
type Guard struct {
	inspector *inspect.Inspector
	// thorough also finds markers, and decodes JSON even if its raw bytes hold no candidate.
	thorough func() *inspect.Inspector
	keyPiece func() *regexp.Regexp
}

// New builds a guard. The zero settings are the default: every known format.
func New(settings detectors.Settings) (*Guard, error) {
	inspector, err := inspect.New(settings, inspect.Scope{})
	if err != nil {
		return nil, err
	}
	settings.Patterns, settings.Allow = slices.Clone(settings.Patterns), slices.Clone(settings.Allow) // They are read again later.
	thorough := sync.OnceValue(func() *inspect.Inspector {
		withMarkers, _ := inspect.New(settings, inspect.Scope{Extra: []detectors.Rule{markerRule()}}) // The settings have passed.
		return withMarkers
	})
	return &Guard{inspector: inspector, thorough: thorough, keyPiece: sync.OnceValue(keyPiece)}, nil
}

// Write is the text of one memory on its way to the store.
type Write struct {
	Content  string
	Verbatim string
	// Source is the provenance, as JSON.
	Source []byte
	// Entities are the names of the entities that the memory mentions.
	Entities []string
}

// CheckWrite checks the fields in their order and returns an [*Error] for the first hit.
func (g *Guard) CheckWrite(write Write) error {
	if err := g.CheckText("content", write.Content); err != nil {
		return err
	}
	if err := g.CheckText("verbatim", write.Verbatim); err != nil {
		return err
	}
	if err := g.CheckJSON("source", write.Source); err != nil {
		return err
	}
	for i, name := range write.Entities {
		// The field's name is built only for a hit, which keeps a clean write free of allocations.
		if g.CheckText("", name) != nil {
			return g.CheckText("entities["+strconv.Itoa(i)+"].name", name)
		}
	}
	return nil
}

// CheckChallenge checks the reason and then the evidence with which a memory is disputed.
func (g *Guard) CheckChallenge(reason, evidence string) error {
	if err := g.CheckText("reason", reason); err != nil {
		return err
	}
	return g.CheckText("evidence", evidence)
}

// CheckText checks one field. Text that is JSON is decoded first, as the scan would.
func (g *Guard) CheckText(field, text string) error {
	return g.CheckJSON(field, unsafe.Slice(unsafe.StringData(text), len(text))) // Only read, so not copied.
}

// CheckJSON checks every key and leaf of a document, and of JSON inside its strings. The field,
// which may be empty, starts the path in an error. What is not JSON is checked as text.
func (g *Guard) CheckJSON(field string, doc []byte) error { return g.check(field, doc, false) }

// CheckCall is [Guard.CheckJSON] for the arguments of a caller that reads results through
// [Guard.Conceal]. It also refuses a marker, which would overwrite the value that it stands for.
func (g *Guard) CheckCall(field string, arguments []byte) error {
	return g.check(field, arguments, true)
}

// Mask returns a name or a log line with each secret cut down to its sample.
func (g *Guard) Mask(text string) string { return g.inspector.Mask(text) }

func (g *Guard) check(field string, value []byte, refuseMarkers bool) error {
	if len(value) == 0 {
		return nil
	}
	inspector := g.inspector
	if refuseMarkers || mayPassALimit(value) {
		inspector = g.thorough()
	}
	hits, err := inspector.Value(nil, field, value)
	for i := range hits {
		switch hit := &hits[i]; {
		case g.blocks(hit):
			return secretError(g.fieldName(hit.Field), hit.Match.Rule.Name, hit.Match.Sample(hit.Text))
		case refuseMarkers && hit.Match.Rule.Name == MarkerDetector:
			return markerError(g.fieldName(hit.Field))
		}
	}
	if err != nil {
		return uncheckedError(g.fieldName(field), err)
	}
	return nil
}

// mayPassALimit is false for JSON that has too few brackets to be nested too deeply, and too few
// bytes to be wrapped in strings too often, which doubles its backslashes each time.
func mayPassALimit(value []byte) bool {
	return jsonwalk.Looks(value) &&
		(len(value) >= 1<<inspect.MaxEmbedding || bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) > jsonwalk.MaxDepth)
}

func (g *Guard) blocks(hit *inspect.Hit) bool {
	return hit.Match.Tier == detectors.WritePath && !g.inspector.Allowed(hit, "")
}

// fieldName makes a path fit to show. Its keys are the caller's, so they can be secret or huge.
func (g *Guard) fieldName(path string) string {
	const longest = 200
	name := []rune(g.Mask(path))
	if len(name) > longest {
		name = append(name[:longest], '…')
	}
	return string(name)
}
