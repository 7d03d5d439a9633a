package inspect

import (
	"bytes"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/jsonwalk"
)

// Screening is the result of one pass over many values. Its memory is reused.
type Screening struct {
	// Suspects are the cells that can have hits, ascending. The pass knows no field names, so a cell
	// of a field for which [Inspector.IsLabel] holds can have one as well.
	Suspects []Suspect
	matches  []detectors.Match
}

// Suspect is what screening found out about a cell. The zero value stands for any other cell.
type Suspect struct {
	Cell    int
	matches []detectors.Match
}

// Screen makes one pass over data, whose cells ascend and do not overlap.
func (in *Inspector) Screen(s *Screening, data []byte, cells []detectors.Span) {
	s.Suspects, s.matches = s.Suspects[:0], in.engine.FindEach(s.matches[:0], data, cells)
	matches, mayHide := s.matches, in.mustWalk(data)
	for i := 0; i < len(cells); i++ {
		if !mayHide {
			if len(matches) == 0 {
				return
			}
			i = matches[0].Cell
		}
		own := 0
		for own < len(matches) && matches[own].Cell == i {
			own++
		}
		if value := cells[i].Of(data); own > 0 || jsonwalk.Looks(value) && in.mustWalk(value) {
			s.Suspects, matches = append(s.Suspects, Suspect{i, matches[:own]}), matches[own:]
		}
	}
}

// Examine is [Inspector.Value] for a cell that has been screened.
func (in *Inspector) Examine(dst []Hit, field string, value []byte, suspect Suspect) ([]Hit, error) {
	s := in.begin(dst, field)
	s.value(s.name, value, suspect.matches)
	return s.end()
}

// ExamineText is [Inspector.Text] for a cell that has been screened.
func (in *Inspector) ExamineText(dst []Hit, text []byte, suspect Suspect) []Hit {
	s := in.begin(dst, "")
	s.text(nil, text, suspect.matches)
	hits, _ := s.end()
	return hits
}

// mustWalk reports whether JSON can hold a match that its raw bytes do not show.
//
// The built-in rules read the short escapes as they are written, since pasted logs have them too.
// No format has a use for the characters that JSON writers escape by habit, and the leads that do
// are found by the decoder for escapes. That leaves the escapes that spell out a format's own bytes.
func (in *Inspector) mustWalk(doc []byte) bool {
	for !in.alwaysWalk {
		at := bytes.IndexByte(doc, '\\')
		if at < 0 || at+1 == len(doc) {
			return false
		}
		switch doc = doc[at:]; doc[1] {
		case '/':
			return true
		case 'b', 'f':
			if in.walkEscaped {
				return true
			}
		case 'u':
			if r, _ := jsonwalk.DecodeEscape(doc); in.walkEscaped || !isHabitual(r) {
				return true
			}
		}
		doc = doc[1:]
	}
	return true
}

func isHabitual(r rune) bool {
	return r >= utf8.RuneSelf || r == '\x1b' || r == '<' || r == '>' || r == '&' || r == '\'' || r == '"'
}
