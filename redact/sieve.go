package redact

import (
	"iter"
	"math/bits"
)

// The classes of byte that a [lineSieve] tells apart.
const (
	lineFeeds = iota
	carriageReturns
	spaces
	tabs
	// commas stand for both of the delimiters that prose has too.
	commas
	barsAndQuotes
	// blanks are what [trimEnd] drops.
	blanks
	// symbols cannot open a name.
	symbols
	lineClassCount
)

var lineClasses = newClassTable([]string{
	lineFeeds: "\n", carriageReturns: "\r", spaces: " ", tabs: "\t", commas: ",;", barsAndQuotes: `|"`,
	blanks:  asciiWhere(func(c byte) bool { return c <= ' ' }),
	symbols: asciiWhere(func(c byte) bool { return !isNameRune(rune(c)) }),
})

// possibleHeaders yields the start and the end of each line that [parser.findHeader] could accept,
// and of few others. A last line with no end heads nothing.
func possibleHeaders(text []byte, from int, lineEnd byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		var room [stretchBlocks * lineClassCount]uint64
		sieve, start, endClass := lineSieve{afterEnd: 1}, from, lineFeeds
		if lineEnd == '\r' {
			endClass = carriageReturns
		}
		for at := from; at < len(text); {
			for marks := lineClasses.mark(room[:], text[at:]); len(marks) > 0; marks = marks[lineClassCount:] {
				m := (*[lineClassCount]uint64)(marks)
				ends := m[endClass]
				for kept := sieve.sift(m, ends); kept != 0; kept &= kept - 1 {
					if earlier := ends & (kept&-kept - 1); earlier != 0 {
						start = at + bits.Len64(earlier)
					}
					if !yield(start, at+bits.TrailingZeros64(kept)) {
						return
					}
				}
				if ends != 0 {
					start = at + bits.Len64(ends)
				}
				at += blockSize
			}
		}
	}
}

// lineSieve judges all the lines of a block at once, with no branch, where a look at each line of
// prose would mispredict several. Its fields are what carries over to the next block.
type lineSieve struct {
	afterEnd, afterReturn, afterSpace, afterTab, afterComma carry
	words                                                   [otherNameWords]carry
	firstName, unusual, ruledOut                            carry
}

// sift returns the ends of the lines that have punctuation which is unusual in prose, and of those
// that are a list of short phrases.
func (s *lineSieve) sift(m *[lineClassCount]uint64, ends uint64) uint64 {
	starts := s.afterEnd.step(ends)
	unusual := m[barsAndQuotes] |
		m[tabs]&^(starts|s.afterTab.step(m[tabs])) |
		s.afterReturn.step(m[carriageReturns]&^ends)&^ends
	afterComma := s.afterComma.step(m[commas])
	unusual |= afterComma &^ (m[spaces] | m[carriageReturns] | ends)

	// Each round strikes out the next word that follows a space, in all phrases at once.
	phraseStarts, phraseEnds := starts|afterComma, m[commas]|ends
	words := s.afterSpace.step(m[spaces]) &^ (m[blanks] | phraseEnds)
	ruledOut := starts & m[symbols]
	for i := range s.words {
		if i == firstNameWords-1 {
			ruledOut |= words & s.firstName.fill(starts, phraseEnds)
		}
		words &= s.words[i].fill(phraseStarts, words|phraseEnds)
	}
	return s.unusual.reach(unusual, ends) | ends&^s.ruledOut.reach(ruledOut|words, ends)
}

// carry is 1 where a mark has left the last block.
type carry uint64

// step moves marks on by a byte.
func (c *carry) step(marks uint64) uint64 {
	moved := marks<<1 | uint64(*c)
	*c = carry(marks >> 63)
	return moved
}

// fill clears the nearest of the stops from each mark on, and sets the bits on the way to it.
// No two marks may share a stop.
func (c *carry) fill(marks, stops uint64) uint64 {
	filled, borrow := bits.Sub64(stops, marks, uint64(*c))
	*c = carry(borrow)
	return filled
}

// reach returns the nearest of the stops from each mark on.
func (c *carry) reach(marks, stops uint64) uint64 {
	return (marks | ^c.fill(marks&^stops, stops)) & stops
}
