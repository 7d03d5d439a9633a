package redact

import (
	"bytes"
	"fmt"

	"github.com/memsweep/memsweep/internal/jsonwalk"
	"github.com/memsweep/memsweep/internal/tabular"
)

// fragmentScanner finds keys and values in text that no JSON parser would take: JSON amid prose,
// cut off at either end or damaged, and objects as Python and JavaScript print them. Whatever it
// does not recognise stays prose.
type fragmentScanner struct {
	leafVisitor
	// text ends where the stretch ends, and prose is where the text that is no piece yet starts.
	text  []byte
	prose int
	// path has a step for each open bracket, after one for a pair that stands outside any.
	// A step whose Index is not -1 has no key at present. closers holds the brackets awaited.
	path    jsonwalk.Path
	closers []byte
	scratch []byte
}

// fragments cuts up l.text[start:end].
func (p *parser) fragments(l *layer, start, end int) error {
	var outermost [1]jsonwalk.Step
	s := fragmentScanner{leafVisitor: leafVisitor{parser: p, layer: l}, text: l.text[:end], prose: start, path: outermost[:]}
	openers := openerFinder{text: s.text}
	for at := start; at < end; {
		if len(s.path) == 1 && s.path[0].Index == 0 {
			at = openers.from(at)
		}
		for at < end && !startsToken[s.text[at]] {
			at++
		}
		if at < end {
			at = s.step(at)
		}
		if len(s.closers) > jsonwalk.MaxDepth {
			return fmt.Errorf("the data cannot be masked: %w", jsonwalk.ErrTooDeep)
		}
	}
	s.flush(end)
	return nil
}

// startsToken has the bytes that [fragmentScanner.step] acts on.
var startsToken = byteSet("\"'{[(}]):,\n-0123456789")

// step reads the token at an offset and returns the offset after it.
func (s *fragmentScanner) step(at int) int {
	top := &s.path[len(s.path)-1]
	switch c := s.text[at]; c {
	case '"', '\'':
		return s.quoted(at)
	case '{', '[', '(':
		s.open(at)
	case '}', ']', ')':
		if last := len(s.closers) - 1; last >= 0 && s.closers[last] == c {
			s.path, s.closers = s.path[:last+1], s.closers[:last]
			s.endValue()
		}
	case ':':
		s.bareKey(at)
	case ',':
		if s.inArray() {
			top.Index++
		}
		s.endValue()
	case '\n':
		// A line that starts afresh ends whatever was cut off before it.
		if !isOneOf(s.previous(at), "[{(,:") && (len(s.path) == 1 || at+1 < len(s.text) && !isOneOf(s.text[at+1], " \t}])\"'")) {
			s.path, s.closers = s.path[:1], s.closers[:0]
			s.endValue()
		}
	case '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return s.number(at)
	}
	return at + 1
}

func (s *fragmentScanner) inArray() bool {
	return len(s.closers) > 0 && s.closers[len(s.closers)-1] != '}'
}

func (s *fragmentScanner) endValue() {
	if !s.inArray() {
		s.path[len(s.path)-1].Index = 0
	}
}

func (s *fragmentScanner) open(at int) {
	opener, next := s.text[at], s.next(at+1)
	isValue := s.path[len(s.path)-1].Index < 0 || s.inArray()
	if opener == '{' || opener == '[' && isOneOf(next, `"'{[`) || isValue && (opener == '(' || isOneOf(s.previous(at), ":[(,")) {
		s.path = append(s.path, jsonwalk.Step{})
		s.closers = append(s.closers, "}])"[bytes.IndexByte([]byte("{[("), opener)])
	}
}

// quoted reads a string. It cannot span lines, so a stray quotation mark misleads only that far.
func (s *fragmentScanner) quoted(at int) int {
	if end, ok := s.cellOfJSON(at); ok {
		return end
	}
	mark, start := s.text[at], at+1
	switch escaped := at > s.prose && s.text[at-1] == '\\'; {
	case escaped && mark == '"':
		start = at - 1 // The string that holds this mark has lost its beginning.
	case escaped, at > 0 && isWordByte(s.text[at-1]):
		return start
	}
	end := start
	for end < len(s.text) && s.text[end] != mark && s.text[end] != '\n' && s.text[end] != '\r' {
		if s.text[end] == '\\' && end+1 < len(s.text) && s.text[end+1] >= ' ' {
			end++
		}
		end++
	}
	closed := end < len(s.text) && s.text[end] == mark
	raw, previous := s.text[start:end], s.previous(at)
	isValue := previous == ':' && s.path[len(s.path)-1].Index < 0 || s.inArray() && isOneOf(previous, "[(,")
	kind := jsonwalk.String
	switch {
	case isValue:
	case closed && s.next(end+1) == ':' && !s.inArray() && (isOneOf(previous, "{,") || !bytes.ContainsAny(raw, "{[")):
		kind = jsonwalk.Key
	case mark == '\'' || bytes.IndexByte(raw, '\\') < 0 || !closed && !bytes.Contains(raw, []byte(`\"`)):
		return start
	}
	text := raw
	if bytes.IndexByte(raw, '\\') >= 0 {
		s.scratch = jsonwalk.Unescape(s.scratch[:0], raw)
		text = s.scratch
	}
	if !isValue && kind == jsonwalk.String {
		s.flush(start)
		s.layer.add(start, raw, text, jsonString, field{})
		s.prose = end
	} else if mark == '"' {
		s.emit(kind, start, raw, text, jsonString)
	} else {
		s.emit(kind, start, raw, text, singleQuoted)
	}
	if closed {
		end++
	}
	return end
}

// cellOfJSON reads a CSV cell that holds JSON, which it knows by its doubled quotation marks.
func (s *fragmentScanner) cellOfJSON(at int) (end int, ok bool) {
	if s.text[at] != '"' || !isOneOf(s.next(at+1), "{[") ||
		!bytes.HasPrefix(bytes.TrimLeft(s.text[at+1:min(at+16, len(s.text))], "{[ \r\n"), []byte(`""`)) {
		return 0, false
	}
	cell := tabular.Cell{Start: at + 1, End: at + 1, Quoted: true}
	for rest := s.text[cell.End:]; len(rest) > 0 && (rest[0] != '"' || len(rest) > 1 && rest[1] == '"'); rest = s.text[cell.End:] {
		if cell.End++; rest[0] == '"' {
			cell.End++
		}
	}
	s.flush(cell.Start)
	s.scratch = cell.AppendValue(s.scratch[:0], s.text)
	s.layer.add(cell.Start, s.text[cell.Start:cell.End], s.scratch, quotedCell, field{})
	s.prose = cell.End
	return min(cell.End+1, len(s.text)), true
}

// bareKey takes the identifier before a colon as a key, inside braces.
func (s *fragmentScanner) bareKey(colon int) {
	if len(s.closers) == 0 || s.inArray() {
		return
	}
	start := colon
	for start > s.prose && (isWordByte(s.text[start-1]) || s.text[start-1] == '_' || s.text[start-1] >= 0x80) {
		start--
	}
	if start < colon && isOneOf(s.previous(start), "{,") {
		s.path[len(s.path)-1].Index = -1
		s.enter(&jsonwalk.Leaf{Text: s.text[start:colon], Path: s.path})
	}
}

// number reads a number that is a whole value.
func (s *fragmentScanner) number(at int) int {
	end := at + 1
	for end < len(s.text) && isOneOf(s.text[end], "0123456789.eE+-") {
		end++
	}
	previous := s.previous(at)
	isValue := previous == ':' && s.path[len(s.path)-1].Index < 0 || s.inArray() && isOneOf(previous, "[(,")
	if isValue && (end == len(s.text) || isOneOf(s.text[end], "\r\n") || isOneOf(s.next(end), ",}])")) {
		s.emit(jsonwalk.Number, at, s.text[at:end], s.text[at:end], jsonNumber)
	}
	return end
}

func (s *fragmentScanner) emit(kind jsonwalk.Kind, start int, raw, text []byte, asString role) {
	s.flush(start)
	if kind == jsonwalk.Key {
		s.path[len(s.path)-1].Index = -1
	}
	s.visit(&jsonwalk.Leaf{Kind: kind, Text: text, Raw: raw, Start: start, Path: s.path}, asString)
	if s.prose = start + len(raw); kind != jsonwalk.Key {
		s.endValue()
	}
}

// flush makes a piece of the prose up to an offset, unless it is mere punctuation.
func (s *fragmentScanner) flush(end int) {
	text := s.text[s.prose:end]
	for _, c := range text {
		switch c {
		case ' ', '\t', '\r', '\n', '"', '\'', ':', ',', '{', '}', '[', ']':
		default:
			s.layer.add(s.prose, text, text, prose, field{})
			return
		}
	}
}

// previous and next return the nearest byte that is not white space, or 0.
func (s *fragmentScanner) previous(at int) byte {
	const reach = 256
	for i := at - 1; i >= max(at-reach, 0); i-- {
		if s.text[i] > ' ' {
			return s.text[i]
		}
	}
	return 0
}

func (s *fragmentScanner) next(at int) byte {
	for ; at < len(s.text); at++ {
		if s.text[at] > ' ' {
			return s.text[at]
		}
	}
	return 0
}
