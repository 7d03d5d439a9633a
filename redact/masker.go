package redact

import (
	"bytes"
	"slices"

	"github.com/memsweep/memsweep/detectors"
)

// masker is the state of one call, under the vault's lock. After its first error it does nothing.
type masker struct {
	*Vault
	// lender is set when the vault is a throwaway, whose numbers mean nothing to anyone.
	lender     *Vault
	noKnown    bool
	err        error
	fieldKinds []*kind
	// learnt has the entries of the pieces under fields, in the order in which they are visited.
	learnt []int32
	edits  []edit
	// quotes are the spellings of a quotation mark that edits refer to. The first is none.
	quotes  []string
	cells   []detectors.Span
	matches []detectors.Match
	hits    []hit
}

func (m *masker) run(layers []layer, parts []Part) [][]edit {
	m.quotes = []string{""}
	for i := range layers {
		m.learn(&layers[i])
	}
	edits := make([][]edit, len(layers))
	for i := range layers {
		m.edits = make([]edit, 0, layers[i].fields*3/2)
		m.noKnown = parts[i].NoKnown
		m.mask(&layers[i], `"`)
		edits[i] = m.edits
	}
	return edits
}

// learn puts the values of all fields into the vault before any text is searched for them.
func (m *masker) learn(l *layer) {
	for i := 0; i < len(l.pieces) && m.err == nil; i++ {
		if i%lookAhead == 0 && l.fields > 1 {
			m.warmFor(l, l.pieces[i:min(i+lookAhead, len(l.pieces))])
		}
		p := &l.pieces[i]
		switch value := l.value(p); {
		case p.kind == 0 && p.inner != 0:
			m.learn(l.inner[p.inner-1])
		case p.kind == 0:
		case len(bytes.TrimSpace(value)) == 0:
			p.kind, p.inner = 0, 0
		default:
			id := m.admit(value, m.fieldKinds[p.kind-1], p)
			m.learnt = append(m.learnt, id)
			for _, spelling := range otherSpellings(value) {
				if m.err == nil && spelling != nil {
					if id, m.err = m.keep(spelling, m.fieldKinds[p.kind-1]); m.err == nil {
						m.index(id, spelling, p)
					}
				}
			}
		}
	}
}

// lookAhead is the number of pieces whose slots are fetched together.
const lookAhead = 64

func (m *masker) warmFor(l *layer, pieces []piece) {
	hashes := make([]uint32, 0, lookAhead)
	for i := range pieces {
		if p := &pieces[i]; p.kind != 0 {
			hashes = append(hashes, m.hash(l.value(p)))
		}
	}
	m.warm(hashes)
}

// admit returns the entry of a value, with its placeholder issued.
func (m *masker) admit(value []byte, of *kind, p *piece) (id int32) {
	if id, m.err = m.keep(value, of); m.err == nil {
		m.err = m.issue(id, p.is(jsonNumber))
		m.index(id, value, p)
	}
	return id
}

// index has a value masked where it recurs. One that starts with a space recurs in its other spelling.
func (m *masker) index(id int32, value []byte, p *piece) {
	if e := &m.entries[id]; !e.recurs && value[0] != ' ' && isTelling(value, p.role&detail != 0) {
		m.words.add(value, &m.valueTable)
		e.recurs = true
	}
}

// mask appends the edits of a layer, in its own offsets. The layer spells a quotation mark as quote.
func (m *masker) mask(l *layer, quote string) {
	const batchSize = 512
	outer := len(m.matches) // Those of the layers around this one are still in use.
	for batch := range slices.Chunk(l.pieces, batchSize) {
		m.detect(l, batch)
		cell, next := 0, outer
		for i := 0; i < len(batch) && m.err == nil; i++ {
			switch p := &batch[i]; {
			case p.kind != 0:
				m.replace(p.span(), m.learnt[0], p, quote)
				m.learnt = m.learnt[1:]
			case p.inner != 0:
				m.maskInner(l, p, quote)
			default:
				first := next
				for next < len(m.matches) && m.matches[next].Cell == cell {
					next++
				}
				m.maskText(l.text[p.start:p.end], p, m.matches[first:next], quote)
				cell++
			}
		}
		m.matches = m.matches[:outer]
	}
}

// detect appends the matches in the plain pieces of a batch, which it searches in one pass.
func (m *masker) detect(l *layer, batch []piece) {
	origin := int(batch[0].start)
	m.cells = m.cells[:0]
	for i := range batch {
		if p := &batch[i]; p.kind == 0 && p.inner == 0 {
			m.cells = append(m.cells, detectors.Span{Start: int(p.start) - origin, End: int(p.end) - origin})
		}
	}
	if len(m.cells) > 0 && m.redactor.engine != nil {
		m.matches = m.redactor.engine.FindEach(m.matches, l.text[origin:origin+m.cells[len(m.cells)-1].End], m.cells)
	}
}

func (m *masker) maskInner(l *layer, p *piece, quote string) {
	first := len(m.edits)
	m.mask(l.inner[p.inner-1], p.quote(quote))
	if first == len(m.edits) {
		return
	}
	outer := l.offsets(p)
	for i := first; i < len(m.edits); i++ {
		e := &m.edits[i]
		e.start, e.end = int32(outer(int(e.start))), int32(outer(int(e.end)))
	}
}
