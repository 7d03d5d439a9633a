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
	// oddities are bars, quotation marks and the other control characters.
	oddities
	// codeMarks make a line code wherever they stand.
	codeMarks
	// blockMarks end a lead-in or draw a fence.
	blockMarks
	lineClassCount
)

var lineClasses = newClassTable([]string{
	lineFeeds: "\n", carriageReturns: "\r", spaces: " ", tabs: "\t", commas: ",;", blockMarks: ":`~",
	oddities:  asciiWhere(func(c byte) bool { return c == '|' || c == '"' || c < ' ' && !isOneOf(c, "\n\r\t") }),
	codeMarks: asciiWhere(func(c byte) bool { return codeWeights[c] > 1 }),
})

// possibleHeaders yields the start and the end of each line that [parser.findHeader] could accept,
// and of few others. A last line with no end heads nothing.
func possibleHeaders(text []byte, from int, lineEnd byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		sieve := newLineSieve(from, lineEnd)
		for sieve.at < len(text) {
			for _, block := range sieve.siftStretch(text) {
				for kept := block.kept; kept != 0; kept &= kept - 1 {
					if !yield(block.lineOf(kept & -kept)) {
						return
					}
				}
			}
		}
	}
}

// siftedBlock has a bit for each line that ends in the block, and for each of those that is kept.
type siftedBlock struct {
	ends, kept uint64
	// at is the offset of the block, and lineStart that of the line in which it starts.
	at, lineStart int
}

func (b siftedBlock) lineOf(endBit uint64) (start, end int) {
	return b.startAfter(b.ends & (endBit - 1)), b.at + bits.TrailingZeros64(endBit)
}

func (b siftedBlock) startAfter(ends uint64) int {
	start := b.at + bits.Len64(ends)
	if ends == 0 {
		start = b.lineStart
	}
	return start
}

// lineSieve judges all the lines of a block at once, where a look at each line of prose would
// mispredict several branches.
type lineSieve struct {
	at, lineStart, endClass int
	marks                   [stretchBlocks * lineClassCount]uint64
	sifted                  [stretchBlocks]siftedBlock
	// last has the marks of the block before.
	last struct{ ends, returns, spaces, tabs, commas, blockMarks, fences uint64 }

	words                                          [otherNameWords]carry
	firstName, isProse, isUnusual, isCode, isSplit carry
	isFence, belowOpener, isColumn                 carry
}

func newLineSieve(at int, lineEnd byte) lineSieve {
	s := lineSieve{at: at, lineStart: at, belowOpener: 1}
	if s.last.ends = 1 << (blockSize - 1); lineEnd == '\r' {
		s.endClass = carriageReturns
	}
	return s
}

// siftStretch moves on by a stretch, and returns those of its blocks in which a kept line ends.
func (s *lineSieve) siftStretch(text []byte) []siftedBlock {
	count := 0
	for marks := lineClasses.mark(s.marks[:], text[s.at:]); len(marks) > 0; marks = marks[lineClassCount:] {
		m := (*[lineClassCount]uint64)(marks)
		block := siftedBlock{ends: m[s.endClass], at: s.at, lineStart: s.lineStart}
		block.kept = s.sift(m, block.ends)
		s.sifted[count] = block
		count += int((block.kept | -block.kept) >> 63)
		s.at, s.lineStart = s.at+blockSize, block.startAfter(block.ends)
	}
	return s.sifted[:count]
}

// sift returns the ends of the lines that are a list of short phrases, and of those with
// punctuation that is unusual in prose, unless they are plainly code.
func (s *lineSieve) sift(m *[lineClassCount]uint64, ends uint64) uint64 {
	starts, afterComma := follow(&s.last.ends, ends), follow(&s.last.commas, m[commas])
	phraseStarts, phraseEnds, gaps := starts|afterComma, m[commas]|ends, m[spaces]|m[carriageReturns]|ends
	inFirstName := s.firstName.fill(starts, phraseEnds|m[tabs])

	// Each round strikes out the next word that follows a space, in all phrases at once. A name has
	// fewer such words than firstNameWords, or otherNameWords, and the comma's own space adds one.
	words := follow(&s.last.spaces, m[spaces]) &^ (gaps | phraseEnds)
	words &= s.words[0].fill(phraseStarts, words|phraseEnds)
	words &= s.words[1].fill(phraseStarts, words|phraseEnds)
	prose := starts&(gaps|m[tabs]) | words&inFirstName
	words &= s.words[2].fill(phraseStarts, words|phraseEnds)
	words &= s.words[3].fill(phraseStarts, words|phraseEnds)
	words &= s.words[4].fill(phraseStarts, words|phraseEnds)
	kept := ends &^ s.isProse.reach(prose|words, ends)

	// A list of one phrase counts only below a lead-in or a fence.
	afterMark := follow(&s.last.blockMarks, m[blockMarks])
	afterFence := follow(&s.last.fences, s.isFence.reach(afterMark&m[blockMarks], ends))
	opened := starts & s.belowOpener.reach(afterMark|afterFence, ^(gaps|m[tabs]|m[oddities]))
	kept &= inFirstName | s.isColumn.reach(opened, ends)

	indents := starts | follow(&s.last.tabs, m[tabs])
	kept |= s.isUnusual.reach(m[oddities]|m[tabs]&^indents|afterComma&^gaps, ends)
	// What precedes the first delimiter may be a lead-in, which is no part of a header.
	kept &^= s.isCode.reach(m[codeMarks]&^inFirstName, ends)
	// A lone carriage return ends a record, so the line as a whole says nothing.
	if lone := follow(&s.last.returns, m[carriageReturns]&^ends) &^ ends; lone|uint64(s.isSplit) != 0 {
		kept |= s.isSplit.reach(lone, ends)
	}
	return kept
}
