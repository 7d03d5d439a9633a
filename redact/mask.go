package redact

import (
	"bytes"
	"io"
)

// Counts has the number of placeholders written, by kind.
type Counts map[string]int

// Part is one piece of a result.
type Part struct {
	// Data is UTF-8. It is replaced, and never written to, if anything in it is masked.
	Data []byte
	// JSON says that Data is JSON and must stay so, even if it is a lone number.
	JSON bool
	// NoFields leaves out [Config.Fields], for text such as a tool's description.
	NoFields bool
	// NoKnown leaves out the values that the vault already holds, for a text such as a schema,
	// whose own words some "name" may have spelled.
	NoKnown bool
}

// Mask masks one text: prose, JSON, JSON Lines, CSV, TSV or a mix of them.
// A text with nothing to mask is returned as it is.
func (v *Vault) Mask(text []byte) ([]byte, Counts, error) {
	parts := [1]Part{{Data: text}}
	counts, err := v.MaskAll(parts[:])
	if err != nil {
		return nil, nil, err
	}
	return parts[0].Data, counts, nil
}

// MaskTo is [Vault.Mask] for a large text: it writes the result to w instead of holding a copy.
// Nothing is written unless all of the text could be masked. The vault is locked meanwhile.
func (v *Vault) MaskTo(w io.Writer, text []byte) (Counts, error) {
	return v.rewrite([]Part{{Data: text}}, nil, func(m *masker, part *Part, edits []edit) error {
		return m.write(w, part.Data, edits)
	})
}

// MaskAll masks the parts of one result together: a name under a field of one part is also masked
// in the parts before it. Text that has a placeholder's shape is changed to "[[PII-…", so that a
// server cannot have a value restored by naming it.
func (v *Vault) MaskAll(parts []Part) (Counts, error) { return v.maskAll(parts, nil) }

// Hide masks a log line or a message, with placeholders that have no number, as in [[PII:EMAIL]].
// It adds nothing to the vault. A text that cannot be masked is hidden whole.
func (v *Vault) Hide(text string) string {
	parts := [1]Part{{Data: []byte(text)}}
	v.mu.Lock()
	defer v.mu.Unlock()
	if _, err := v.redactor.NewVault(nil).maskAll(parts[:], v); err != nil {
		return string(appendPlaceholder(nil, otherKind, 0))
	}
	return string(parts[0].Data)
}

// Defuse changes only what has a placeholder's shape, as [Vault.MaskAll] does. It is for results
// that are not masked but reach a model whose placeholders are restored.
func Defuse(data []byte) []byte {
	if !bytes.Contains(data, []byte(placeholderOpen)) && !bytes.Contains(data, []byte(`u00`)) {
		return data
	}
	out, _, err := new(Redactor).NewVault(nil).Mask(data)
	if err != nil {
		return bytes.ReplaceAll(data, []byte(placeholderOpen), []byte("[[PII-"))
	}
	return out
}

// maskAll also masks the values of a lender, if any, whose lock the caller holds.
func (v *Vault) maskAll(parts []Part, lender *Vault) (Counts, error) {
	return v.rewrite(parts, lender, func(m *masker, part *Part, edits []edit) error {
		part.Data = m.apply(part.Data, edits)
		return nil
	})
}

// rewrite works out the edits of all parts, and only then has finish carry them out.
func (v *Vault) rewrite(parts []Part, lender *Vault, finish func(*masker, *Part, []edit) error) (Counts, error) {
	with := parser{classifier: classifier{fields: &v.redactor.fields}, hasPatterns: v.redactor.hasPatterns}
	without := parser{classifier: classifier{fields: &fields{}}, hasPatterns: v.redactor.hasPatterns}
	layers := make([]layer, len(parts))
	for i, part := range parts {
		if len(part.Data) > MaxSize {
			return nil, ErrTooLarge
		}
		layers[i].text = part.Data
		p := &with
		if part.NoFields {
			p = &without
		}
		if err := p.parse(&layers[i], part.JSON, 0); err != nil {
			return nil, err
		}
	}

	v.mu.Lock()
	defer v.mu.Unlock()
	m := masker{Vault: v, lender: lender, learnt: make([]int32, 0, with.fieldValues)}
	for _, name := range with.kinds {
		m.fieldKinds = append(m.fieldKinds, v.kind(name))
	}
	v.reserve(min(with.fieldValues, v.valueRoom()))
	before := len(v.entries)
	edits := m.run(layers, parts)
	counts := v.takeCounts()
	if m.err != nil {
		v.forget(before)
		return nil, m.err
	}
	for i := range parts {
		if err := finish(&m, &parts[i], edits[i]); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

func (v *Vault) takeCounts() (counts Counts) {
	for _, of := range v.kinds {
		if of.masked > 0 {
			if counts == nil {
				counts = Counts{}
			}
			counts[of.name], of.masked = of.masked, 0
		}
	}
	return counts
}
