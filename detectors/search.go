package detectors

import "math/bits"

// search is the state of one pass. Engines keep them for reuse.
type search struct {
	engine *Engine
	data   []byte
	cells  []Span
	whole  [1]Span
	depth  int

	// resume holds each probe's next offset plus base. Raising base retires the offsets of an
	// earlier pass without clearing them, which would outweigh the search of a short text.
	resume []int
	base   int
	// anchorCell and runCell follow the two kinds of candidate through the cells.
	anchorCell, runCell int
	// openRun is the start of the long run that has not ended yet, or -1.
	openRun int

	found []Match

	marks         marks
	tail          [2*wordSize + windowSize]byte
	inner, merged []Match
	plain         []byte
}

func (s *search) run(dst []Match, data []byte, cells []Span, depth int) []Match {
	s.data, s.cells, s.depth, s.found = data, cells, depth, s.found[:0]
	s.anchorCell, s.runCell, s.openRun, s.marks.tokens = 0, 0, -1, 0

	// The prefilter reads a window past each word, so the last bytes go through a padded copy.
	// That copy always ends in padding, which also closes an open run.
	at := 0
	for words := (len(data) - windowSize) / wordSize; words > 0; {
		n := min(words, blockWords)
		s.block(data[at:], at, n)
		at, words = at+n*wordSize, words-n
	}
	clear(s.tail[:])
	s.block(s.tail[:], at, copy(s.tail[:], data[at:])/wordSize+1)

	s.base += len(data) + 1
	s.data, s.cells = nil, nil
	return s.appendWinners(dst)
}

// block handles the candidates in the first words of text, which lies at offset in the data.
func (s *search) block(text []byte, offset, words int) {
	filter, m := &s.engine.filter, &s.marks
	filter.mark(m, text, words)
	for first := 0; first < m.anchorCount; first += 64 {
		offsets := m.anchors[first:min(first+64, m.anchorCount)]
		for passed := filter.sift(offsets, text); passed != 0; passed &= passed - 1 {
			at := int(offsets[bits.TrailingZeros64(passed)])
			s.anchorsAt(offset+at, filter.groupsAt(text, at))
		}
	}
	if !s.engine.readsRuns {
		return
	}
	for _, edge := range m.edges[:m.edgeCount] {
		if at := offset + int(edge); s.openRun < 0 {
			s.openRun = at + 1 - MinRun
		} else {
			s.tokenRun(Span{s.openRun, at})
			s.openRun = -1
		}
	}
}

// anchorsAt offers the anchors of the groups that really stand at an offset of the data.
func (s *search) anchorsAt(at int, groups uint64) {
	s.anchorCell = s.cellAfter(s.anchorCell, at)
	if s.anchorCell == len(s.cells) || at < s.cells[s.anchorCell].Start {
		return
	}
	cell := s.cells[s.anchorCell]
	if groups>>digitGroup != 0 && (at == cell.Start || s.data[at-1]-'0' > 9) {
		for _, probe := range s.engine.atNumber {
			s.offer(probe, s.anchorCell, at)
		}
	}
	for groups &^= 1 << digitGroup; groups != 0; groups &= groups - 1 {
		anchors := s.engine.filter.groups[bits.TrailingZeros64(groups)]
		for i := range anchors {
			if a := &anchors[i]; a.standsAt(cell.Of(s.data), at-cell.Start) {
				s.offer(a.probe, s.anchorCell, at)
			}
		}
	}
}

// tokenRun offers the candidates of a run, as each of the cells that it crosses sees it.
func (s *search) tokenRun(run Span) {
	s.runCell = s.cellAfter(s.runCell, run.Start)
	for cell := s.runCell; cell < len(s.cells) && s.cells[cell].Start < run.End; cell++ {
		start, end := max(run.Start, s.cells[cell].Start), min(run.End, s.cells[cell].End)
		if end-start < MinRun || isHex(s.data[start:end]) {
			continue
		}
		for _, probe := range s.engine.atRun {
			s.offer(probe, cell, start)
		}
		index, text := &s.engine.inRun, s.data[:end]
		for at := index.next(text, start); at <= end-MinRun; at = index.next(text, at+1) {
			for _, a := range index.anchorsAt(text[at:]) {
				if a.standsAt(text, at) {
					s.offer(a.probe, cell, at)
				}
			}
		}
	}
}

// cellAfter returns the first cell, from the given one on, that ends after at.
func (s *search) cellAfter(cell, at int) int {
	for cell < len(s.cells) && s.cells[cell].End <= at {
		cell++
	}
	return cell
}

// offer has a probe check the candidate at an offset of the data.
func (s *search) offer(id, cell, at int) {
	p := &s.engine.probes[id]
	if s.base+at < s.resume[id] || p.rule.Decode != nil && s.depth == MaxDecodeDepth {
		return
	}
	origin, text, first := s.cells[cell].Start, s.cells[cell].Of(s.data), len(s.found)
	found, resume := p.check(s.found, text, at-origin)
	s.resume[id] = s.base + max(at+1, origin+min(resume, len(text)))
	if len(found) == first {
		return
	}
	if p.rule.Decode != nil {
		found = s.decodeRegions(found, first, p.rule, text)
	} else {
		for i := range found[first:] {
			s.engine.complete(&found[first+i], p.rule)
		}
	}
	for i := range found[first:] {
		found[first+i].Cell = cell
	}
	s.found = found
}

func (e *Engine) complete(m *Match, rule *Rule) {
	for i := rule.order; m.Rule != nil && i < len(e.rules) && rule.Name != m.Rule.Name; i++ {
		rule = &e.rules[i]
	}
	m.Rule, m.Tier = rule, rule.Tier
	if m.Secret.Start == m.Secret.End {
		m.Secret = m.Span
	}
}
