package scanner

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/stores"
	"github.com/memsweep/memsweep/report"
	"github.com/memsweep/memsweep/sources"
)

// longKey is the size from which a row key is hashed first. To change it would change stored ids.
const longKey = 256

// cellScan is the state that the hits of one cell share.
type cellScan struct {
	value []byte
	// place is nil in a database.
	place *sources.Place
	// path goes before the field's name.
	path     string
	cursor   cursor
	comments comments
	keys     secretKeys
	hash     uint32
}

// pending is a hit that waits for the rest of its record. It keeps no reference to unpacked text.
type pending struct {
	finding
	rule *detectors.Rule
	// field is unmasked.
	field string
	// column is the index in the view's names, or -1.
	column int
	// secret is the value as it is written, in the worker's secrets.
	secret detectors.Span
	// length is that of the text in which the hit was found.
	length                    int
	scanned, allowed, derived bool
}

// collect adds a hit to the record's pending ones.
func (w *worker) collect(cell *cellScan, hit *inspect.Hit, view *stores.View, column int, scanned bool) {
	match, in := &hit.Match, w.run.Inspector
	value := match.Value(hit.Text)
	start := len(w.secrets)
	w.secrets = append(w.secrets, match.Secret.Of(hit.Text)...)
	if len(w.pending) == cap(w.pending) {
		// One cell can hold very many hits, and growing by steps would leave several times their size as garbage.
		w.pending = slices.Grow(w.pending, len(w.hits))
	}
	w.pending = append(w.pending, pending{
		rule: match.Rule, field: hit.Field, column: column, length: len(hit.Text), scanned: scanned,
		secret:  detectors.Span{Start: start, End: len(w.secrets)},
		derived: view.Derived(hit.Field, hit.Text),
		allowed: in.Allowed(hit, w.stream.path) || cell.place != nil && cell.comments.silences(hit),
	})
	p := &w.pending[len(w.pending)-1]
	p.Finding = report.Finding{
		Secret: w.prints.Secret(value), Detector: w.detector(match.Rule), Tier: match.Tier,
		Field: w.showField(cell, hit), Sample: report.Sample(match, hit.Text),
		Encoding: match.Encoding(), Expires: match.Expires, Example: match.Example, TestMode: match.TestMode,
	}
	if cell.place == nil {
		p.Line, p.Column = cell.cursor.at(hit.Text, match.Start, &sources.Place{Line: 1, Column: 1})
	} else {
		p.Line, p.Column = cell.cursor.at(cell.value, hit.Span.Start, cell.place)
	}
	if cell.hash == 0 {
		cell.hash = uint32(maphash.Bytes(w.run.seed, cell.value)) | 1
	}
	w.scratch = appendLower(w.scratch[:0], value)
	p.trace = trace{value: maphash.Bytes(w.run.seed, w.scratch), cell: cell.hash}
}

func (w *worker) detector(rule *detectors.Rule) *report.Detector {
	detector := w.detectors[rule]
	if detector == nil {
		detector = w.run.detector(rule)
		w.detectors[rule] = detector
	}
	return detector
}

// emit turns the record's pending hits into findings.
func (w *worker) emit() {
	foldDerived(w.pending)
	id, state := w.showID(), w.view.State(w.record)
	scope, kind := w.showValue(w.view.Scope(w.record)), w.showValue(w.view.Kind(w.record))
	identity := report.Identity{
		SourceKind: string(w.stream.table.Kind), Table: cmp.Or(w.stream.path, w.stream.table.Name), RowKey: w.rowKey(),
	}
	w.found = slices.Grow(w.found, len(w.pending))
	var row uint32
	if key := w.view.Key(); len(key) > 0 {
		row = uint32(maphash.Bytes(w.run.seed, w.record[key[0]]))
	}
	for i := range w.pending {
		p := &w.pending[i]
		switch {
		case !p.scanned || p.folded:
		case p.allowed:
			w.tally.allowed++
		default:
			identity.Field, identity.Detector, identity.Secret = withoutIndexes(p.field), p.rule.Name, p.Secret
			p.ID, p.Origin, p.trace.row = w.prints.ID(&identity), w.origin, row
			p.MemoryID, p.Scope, p.Kind, p.State = id, scope, kind, state
			p.ByDesign = w.view.ByDesign(w.record, p.column)
			w.found = append(w.found, p.finding)
		}
	}
	w.pending, w.secrets = w.pending[:0], w.secrets[:0]
}

// rowKey returns the record's id, unmasked, or nothing if it has none that lasts.
func (w *worker) rowKey() []byte {
	w.key = w.key[:0]
	if columns, lasting := w.view.ID(w.record); lasting {
		for _, column := range columns {
			w.key = append(binary.AppendUvarint(w.key, uint64(len(w.record[column]))), w.record[column]...)
		}
	}
	// The key goes into the id of each finding, and a huge one can itself hold very many.
	if len(w.key) > longKey {
		digest := sha256.Sum256(w.key)
		return digest[:]
	}
	return w.key
}

// withoutIndexes turns "notes[2].text" into "notes[].text", so that an id survives a new element.
func withoutIndexes(field string) string {
	if strings.IndexByte(field, '[') < 0 {
		return field
	}
	var stable strings.Builder
	for part := range strings.SplitAfterSeq(field, "[") {
		if rest := strings.TrimLeft(part, "0123456789"); strings.HasPrefix(rest, "]") {
			part = rest
		}
		stable.WriteString(part)
	}
	return stable.String()
}

// appendLower folds ASCII letters without a branch, which random text would mispredict.
func appendLower(dst, text []byte) []byte {
	start := len(dst)
	dst = append(dst, text...)
	for i, c := range text {
		dst[start+i] |= byte((int(c-'A')-26)>>8) & ('a' - 'A')
	}
	return dst
}
