package redact

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memsweep/memsweep/internal/jsonwalk"
	"github.com/memsweep/memsweep/internal/tabular"
	"github.com/memsweep/memsweep/internal/wildcard"
)

// The errors of [Vault.Restore] wrap these.
var (
	ErrUnknownPlaceholder = errors.New("was not issued in this session; read the record again to get its placeholder")
	ErrNotGranted         = errors.New("may not be restored into this argument; leave it out, or ask for restoreTo to allow it")
)

// Restore puts the real values back into JSON arguments, in keys and strings at any depth, and
// counts them. A string that is only the placeholder of a JSON number becomes that number.
// Given grants, each placeholder must be covered by one of them.
func (v *Vault) Restore(arguments []byte, grants ...Grant) (out []byte, restored int, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	r := restorer{vault: v, grants: grants, room: MaxSize}
	out, err = r.json(arguments, 0)
	if err = errors.Join(r.err, err); err != nil {
		return nil, 0, fmt.Errorf("the arguments cannot be restored: %w", err)
	}
	return out, r.count, nil
}

// restorer is the state of one call, under the vault's lock.
type restorer struct {
	vault  *Vault
	grants []Grant
	// argument is the top-level key above the present leaf.
	argument    []byte
	count, room int
	err         error
}

func (r *restorer) json(doc []byte, depth int) ([]byte, error) {
	var out []byte
	done := 0
	err := jsonwalk.Walk(doc, func(leaf *jsonwalk.Leaf) bool {
		if depth == 0 && len(leaf.Path) > 0 {
			if r.argument = nil; leaf.Path[0].Index < 0 {
				r.argument = leaf.Path[0].Key
			}
		}
		if !bytes.Contains(leaf.Text, []byte("PII:")) {
			return true
		}
		start, end := leaf.Start, leaf.Start+len(leaf.Raw)
		before := r.count
		if number := r.number(leaf); number != "" {
			out, done = append(append(out, doc[done:start-1]...), number...), end+1
		} else if text := r.text(leaf.Text, depth); r.count > before {
			out, _ = jsontext.AppendQuote(append(out, doc[done:start-1]...), text) // It replaces invalid UTF-8.
			done = end + 1
		}
		return r.err == nil
	})
	if done == 0 {
		return doc, err
	}
	return append(out, doc[done:]...), err
}

// number returns the JSON number that a whole string stands for, or "".
func (r *restorer) number(leaf *jsonwalk.Leaf) string {
	for found := range placeholders(leaf.Text) {
		if e := r.entry(found); leaf.Kind == jsonwalk.String && found.End-found.Start == len(leaf.Text) && e != nil && e.isNumber &&
			jsontext.Value(r.vault.value(e)).IsValid() {
			return r.value(found)
		}
		break
	}
	return ""
}

// text restores the inside of a string. Where that is JSON or CSV, the values are escaped for it.
func (r *restorer) text(text []byte, depth int) []byte {
	if depth == MaxLayers {
		r.err = ErrTooDeep
		return nil
	}
	if doc := bytes.TrimPrefix(text, []byte(byteOrderMark)); isJSON(doc) {
		out, _ := r.json(doc, depth+1)
		return append(text[:len(text)-len(doc):len(text)-len(doc)], out...)
	}
	if bytes.ContainsAny(text, "\r\n") {
		if layout := tabular.Detect(text, false); layout.Body > layout.Start && len(layout.Names) > 1 {
			return r.table(text, layout, depth)
		}
	}
	return r.prose(nil, text)
}

func isJSON(text []byte) bool {
	scalars := 0
	return jsonwalk.Looks(text) && jsonwalk.Walk(text, func(leaf *jsonwalk.Leaf) bool {
		if len(leaf.Path) == 0 {
			scalars++
		}
		return true
	}) == nil && scalars <= 1
}

func (r *restorer) table(text []byte, layout tabular.Layout, depth int) (out []byte) {
	reader := tabular.Reader{Data: text, Delimiter: layout.Delimiter, Offset: layout.Start}
	done := 0
	for cells, ok := reader.Next(nil); ok; cells, ok = reader.Next(cells[:0]) {
		for _, cell := range cells {
			raw := text[cell.Start:cell.End]
			if !bytes.Contains(raw, []byte(placeholderOpen)) {
				continue
			}
			out, done = append(out, text[done:cell.Start]...), cell.End
			if cell.Quoted {
				out = append(out, doubleQuotes(r.text(cell.AppendValue(nil, text), depth+1))...)
				continue
			}
			// A value that the model wrote into a cell of its own must not spill out of it.
			value := r.prose(nil, raw)
			alone := bytes.HasPrefix(raw, []byte(placeholderOpen)) && bytes.HasSuffix(raw, []byte(placeholderClose))
			if alone && len(cells) == len(layout.Names) && bytes.ContainsAny(value, string(layout.Delimiter)+"\r\n") {
				value = slices.Concat([]byte(`"`), doubleQuotes(value), []byte(`"`))
			}
			out = append(out, value...)
		}
	}
	return append(out, text[done:]...)
}

func doubleQuotes(value []byte) []byte { return bytes.ReplaceAll(value, []byte(`"`), []byte(`""`)) }

func (r *restorer) prose(dst, text []byte) []byte {
	done := 0
	for found := range placeholders(text) {
		dst, done = append(append(dst, text[done:found.Start]...), r.value(found)...), found.End
	}
	return append(dst, text[done:]...)
}

func (r *restorer) entry(found placeholder) *entry {
	number, err := strconv.ParseUint(string(found.number), 10, 64)
	if err != nil || found.number[0] == '0' {
		return nil
	}
	return r.vault.lookUp(found.kind, number)
}

// value returns what a placeholder stands for, or notes why it cannot.
func (r *restorer) value(found placeholder) string {
	const longestShown = 80
	e := r.entry(found)
	var cause error
	switch {
	case r.err != nil:
		return ""
	case e == nil:
		cause = ErrUnknownPlaceholder
	case len(r.grants) > 0 && !slices.ContainsFunc(r.grants, func(g Grant) bool { return g.covers(string(found.kind), string(r.argument)) }):
		cause = ErrNotGranted
	case len(r.vault.value(e)) > r.room:
		r.err = ErrTooLarge
		return ""
	default:
		r.count, r.room = r.count+1, r.room-len(r.vault.value(e))
		return string(r.vault.value(e))
	}
	// It is written without its brackets, so that the message holds no placeholder.
	shown := strings.Join([]string{"PII", string(found.kind), string(found.number)}, ":")
	r.err = fmt.Errorf("the placeholder %s %w", shown[:min(len(shown), longestShown)], cause)
	return ""
}

func (g Grant) covers(kind, argument string) bool {
	return (g.Kinds == nil || wildcard.Any(g.Kinds, kind)) && (g.Arguments == nil || wildcard.Any(g.Arguments, argument))
}
