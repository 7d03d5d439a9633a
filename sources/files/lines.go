package files

import (
	"bytes"

	"github.com/memsweep/memsweep/sources"
)

// lineSplitter makes a record of each line of JSON Lines. It does not parse them: most are never
// looked at, and the scanner takes one that is damaged for text.
type lineSplitter struct {
	in *window
	detour
}

func (s *lineSplitter) fill(batch *sources.Batch) error {
	in := s.in
	if s.follow(batch) {
		return nil
	}
	text := in.load(sources.BatchSize)
	// Reading on in small steps leaves little to carry over after a long line.
	for searched := 0; in.more() && bytes.IndexByte(text[searched:], '\n') < 0; {
		if searched = len(text); searched >= maxRecord {
			s.current = (&jsonSplitter{in: in.line()}).fill
			return nil
		}
		text = in.load(searched + sources.BatchSize)
	}
	start, afterDamage := 0, false
	for start < len(text) && (start < sources.BatchSize || afterDamage) {
		length := bytes.IndexByte(text[start:], '\n') + 1
		if length == 0 && in.more() {
			break
		} else if length == 0 {
			length = len(text) - start
		}
		line := bytes.TrimRight(text[start:start+length], " \t\r\n")
		end := uint32(start + len(line))
		switch damaged := !isRecordLine(line); {
		case len(line) == 0:
		case damaged && afterDamage:
			// Such lines may be one record with raw line breaks, or a key of several lines.
			batch.Cells[len(batch.Cells)-1].End = end
		default:
			batch.Cells = append(batch.Cells, sources.Cell{Start: uint32(start), End: end, Kind: sources.TextCell})
			batch.Places = append(batch.Places, in.at.place())
			afterDamage = damaged
		}
		start += length
		in.at.line++
	}
	in.give(batch, start, start)
	return in.drained()
}
