package detectors

import "math/bits"

// blockWords is the number of 64-byte words that the prefilter marks in one call.
const blockWords = 64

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
	// runLength counts the token bytes that end at the last word seen.
	runLength int

	// A screening pass only fills flagged, with the cells that have a match.
	screening bool
	flagged   []int
	found     []Match

	marks         [blockWords]marks
	tail          [2*wordSize + windowSize]byte
	inner, merged []Match
	plain         []byte
}

func (s *search) run(data []byte, cells []Span, depth int, screening bool) {
	s.data, s.cells, s.depth, s.screening = data, cells, depth, screening
	s.anchorCell, s.runCell, s.runLength = 0, 0, 0
	s.flagged, s.found = s.flagged[:0], s.found[:0]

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
}

// block handles the candidates in the first words of text, which lies at offset in the data.
func (s *search) block(text []byte, offset, words int) {
	marked := s.marks[:words]
	s.engine.filter.mark(marked, text)
	runLength := s.runLength
	for _, m := range marked {
		for hits := m.anchors; hits != 0; hits &= hits - 1 {
			s.anchorsAt(offset + bits.TrailingZeros64(hits))
		}
		if m.tokens == ^uint64(0) {
			runLength += wordSize
		} else {
			head := bits.TrailingZeros64(^m.tokens)
			if runLength+head >= MinRun {
				s.tokenRun(Span{offset - runLength, offset + head})
			}
			runLength = bits.LeadingZeros64(^m.tokens)
			// The runs that touch either end of the word are dealt with above.
			inside := m.tokens & (m.tokens + 1) & (^uint64(0) >> runLength)
			for starts := longRunStarts(inside); starts != 0; starts &= starts - 1 {
				start := bits.TrailingZeros64(starts)
				s.tokenRun(Span{offset + start, offset + start + bits.TrailingZeros64(^(inside >> start))})
			}
		}
		offset += wordSize
	}
	s.runLength = runLength
}

// longRunStarts marks the first bit of every run of at least MinRun ones.
func longRunStarts(ones uint64) uint64 {
	long := ones & (ones >> 1)
	long &= long >> 2
	long &= long >> 4
	long &= long >> 8
	long &= long >> (MinRun - 16)
	return long &^ (ones << 1)
}

// anchorsAt offers the anchors that really stand at a position that the prefilter marked.
func (s *search) anchorsAt(at int) {
	if at >= len(s.data) {
		return
	}
	filter := &s.engine.filter
	window := windowAt(s.data, at)
	for buckets := filter.bucketsOf(window); buckets != 0; buckets &= buckets - 1 {
		anchors := filter.buckets[bits.TrailingZeros8(buckets)]
		for i := range anchors {
			a := &anchors[i]
			if window&a.mask != a.window {
				continue
			}
			s.anchorCell = s.cellAfter(s.anchorCell, at)
			if s.anchorCell == len(s.cells) {
				return
			}
			if cell := s.cells[s.anchorCell]; cell.Start <= at && a.standsAt(cell.Of(s.data), at-cell.Start) {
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
		if end-start < MinRun {
			continue
		}
		for _, probe := range s.engine.atRun {
			s.offer(probe, cell, start)
		}
		index, text := &s.engine.inRun, s.data[:end]
		for at := index.next(text, start); at >= 0; at = index.next(text, at+1) {
			for _, a := range index.anchors[runKey(text[at:])] {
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
	switch {
	case s.base+at < s.resume[id]:
		return
	case len(s.flagged) > 0 && s.flagged[len(s.flagged)-1] == cell:
		return
	case p.rule.Decode != nil && s.depth == MaxDecodeDepth:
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
			found[first+i].complete(p.rule)
		}
	}
	if s.screening && len(found) > 0 {
		s.flagged, found = append(s.flagged, cell), found[:0]
	}
	s.found = found
}

func (m *Match) complete(rule *Rule) {
	m.Rule, m.Tier = rule, rule.Tier
	if m.Secret.Start == m.Secret.End {
		m.Secret = m.Span
	}
}
