package scanner

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/report"
)

const (
	// MaxShown is the number of bytes after which an id, a scope or a field's name is cut off.
	MaxShown = 1024
	// minEcho is the length from which a secret is also hidden where it recurs without its label.
	minEcho = 8
	hidden  = "…"
)

// showID returns what may be shown of the record's id. A composite one is a JSON array.
func (w *worker) showID() report.Text {
	columns, _ := w.view.ID(w.record)
	switch len(columns) {
	case 0:
		return report.Text{}
	case 1:
		return w.run.mask(string(w.conceal(w.record[columns[0]], columns[0])))
	}
	array := []byte{'['}
	for _, column := range columns {
		if w.record[column] == nil {
			array = append(array, "null"...)
		} else {
			// Masked text is valid UTF-8, which is all that quoting can fail on.
			array, _ = jsontext.AppendQuote(array, w.showValue(w.record[column], column).String())
		}
		array = append(array, ',')
	}
	array[len(array)-1] = ']'
	return w.run.mask(string(array))
}

// showValue returns what may be shown of a value that comes from a column and often repeats.
func (w *worker) showValue(value []byte, column int) report.Text {
	if len(value) == 0 {
		return report.Text{}
	}
	return w.shown.get(w.conceal(value, column), w.run.mask)
}

// conceal hides what masking a value by itself would miss: a secret that is known for one by its
// column, that lies inside JSON or a packed form, or that has its label elsewhere in the record.
func (w *worker) conceal(value []byte, column int) []byte {
	w.scratch = append(w.scratch[:0], w.view.Names[column]...)
	if w.view.ByDesign(w.record, column) || w.labels.get(w.scratch, w.run.Inspector.IsLabel) {
		return []byte(hidden)
	}
	whole, isText := len(value) == len(w.record[column]), utf8.Valid(value) && bytes.IndexByte(value, 0) < 0
	for i := range w.pending {
		if p := &w.pending[i]; p.column == column && whole && (p.length != len(value) || !isText) {
			return []byte(hidden)
		}
	}
	if !isText {
		// In hex, masking would no longer know a token.
		if raw := string(value); w.run.Inspector.Mask(raw) != raw {
			return []byte(hidden)
		}
		value = hex.AppendEncode(nil, value)
	}
	if len(value) > MaxShown {
		value = []byte(clip(w.run.Inspector.Mask(string(value))))
	}
	for i := range w.pending {
		p := &w.pending[i]
		secret := p.secret.Of(w.secrets)
		// To hide a plain word would tell more than to show it.
		if (p.column != column || !whole) && !p.Example && len(secret) >= minEcho &&
			bytes.Contains(value, secret) && bytes.ContainsFunc(secret, notLetter) {
			value = bytes.ReplaceAll(value, secret, []byte(hidden))
		}
	}
	return value
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) }

// clip cuts masked text to its limit.
func clip(text string) string {
	if len(text) <= MaxShown {
		return text
	}
	return strings.ToValidUTF8(text[:MaxShown], "") + hidden
}

// showField returns what may be shown of a hit's field.
func (w *worker) showField(cell *cellScan, hit *inspect.Hit) report.Text {
	field := cell.keys.mask(w.run.Inspector, hit)
	w.scratch = append(w.scratch[:0], cell.path...)
	if cell.path != "" && field != "" && field[0] != '[' {
		w.scratch = append(w.scratch, '.')
	}
	w.scratch = append(w.scratch, field...)
	if len(w.scratch) > MaxShown {
		return w.run.mask(clip(w.run.Inspector.Mask(string(w.scratch))))
	}
	return w.shown.get(w.scratch, w.run.mask)
}

// secretKeys are the JSON keys above the current hit that hold a secret themselves, outermost first.
// Each is masked by itself, because in a path the dots around it can keep it from matching.
type secretKeys []struct{ field, shown string }

func (k *secretKeys) mask(in *inspect.Inspector, hit *inspect.Hit) string {
	keys, shown := *k, hit.Field
	for len(keys) > 0 && !strings.HasPrefix(hit.Field, keys[len(keys)-1].field) {
		keys = keys[:len(keys)-1]
	}
	*k = keys
	if len(keys) > 0 {
		above := keys[len(keys)-1]
		if above.field == hit.Field {
			return above.shown
		}
		shown = above.shown + hit.Field[len(above.field):]
	}
	start := len(shown) - len(hit.Text)
	if start < 0 || shown[start:] != string(hit.Text) {
		return shown
	}
	key := in.Mask(shown[start:])
	if key == shown[start:] {
		key = hidden
	}
	*k = append(keys, struct{ field, shown string }{hit.Field, shown[:start] + key})
	return shown[:start] + key
}
