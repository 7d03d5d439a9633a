package files

import (
	"bytes"
	"errors"
	"io"

	"github.com/memsweep/memsweep/internal/jsonwalk"
	"github.com/memsweep/memsweep/sources"
)

// maxOpen bounds how many containers are opened one inside the other. Each one that is opened for
// its size was parsed up to [maxRecord] in vain.
const maxOpen = 16

// jsonSplitter makes a record of each JSON value in a text. An export, and any container larger
// than [maxRecord], is opened: its elements become the records, and its other members go aside.
// From the first damage that is not confined to one element, the rest is scanned as text.
type jsonSplitter struct {
	in     *window
	values valueReader
	// path leads through the open containers. The last step is the next element, or the last key.
	path jsonwalk.Path
	// inMembers is set while the batch ends with a run of members that the next one can join.
	inMembers bool
	detour
}

func (s *jsonSplitter) fill(batch *sources.Batch) error {
	s.inMembers = false
	if s.follow(batch) {
		return nil
	}
	for !batch.Full() && s.current == nil {
		if len(s.in.bytes()) < sources.BatchSize/8 {
			s.in.load(sources.BatchSize)
		}
		if s.in.drained() != nil || !s.next(batch) {
			break
		}
	}
	if s.current != nil {
		return nil
	}
	return s.in.drained()
}

// next consumes a value or a bracket, and reports false if that must wait for the next batch.
func (s *jsonSplitter) next(batch *sources.Batch) bool {
	text := s.in.bytes()
	gap := len(text) - len(bytes.TrimLeft(text, blanks+","))
	depth := len(s.path)
	switch {
	case gap > 0:
		if s.inMembers {
			batch.Data = append(batch.Data, text[:gap]...)
		}
		s.in.skip(gap)
		return true
	case depth > 0 && (text[0] == ']' || text[0] == '}'):
		s.in.skip(1)
		s.path, s.inMembers = s.path[:depth-1], false
		s.countElement()
		return true
	case remarkLength(text) > 0:
		return s.remark(batch, remarkLength(text))
	case depth > 0 && s.path[depth-1].Index < 0:
		return s.member(batch)
	case depth == 0 && (opensRecords(text) || s.values.isEnvelope(text)):
		s.open(0)
		return true
	case batch.Aside:
		return false
	}
	end, err := s.valueEnd(0)
	if err != nil && depth > 0 && !errors.Is(err, errTooLarge) {
		end, err = s.damagedEnd()
	}
	if err != nil {
		return s.splitUp(0, err)
	}
	s.add(batch, s.in.bytes()[:end], s.path, 0)
	s.in.skip(end)
	s.countElement()
	return true
}

// remark consumes a comment between values.
func (s *jsonSplitter) remark(batch *sources.Batch, length int) bool {
	if len(batch.Cells) > 0 && !batch.Aside {
		return false
	}
	batch.Aside, s.inMembers = true, false
	s.add(batch, s.in.bytes()[:length], nil, 0)
	s.in.skip(length)
	return true
}

// member consumes a member of an open object. Neighbours are delivered together, in made-up braces,
// so that each key is scanned and still labels its value.
func (s *jsonSplitter) member(batch *sources.Batch) bool {
	if len(batch.Cells) > 0 && !batch.Aside {
		return false
	}
	key, start, ok := s.values.member(s.in.bytes())
	for !ok {
		if len(s.in.bytes()) >= sources.BatchSize || !s.in.widen() {
			return s.restAsText()
		}
		key, start, ok = s.values.member(s.in.bytes())
	}
	depth := len(s.path)
	s.path[depth-1].Key = jsonwalk.Unescape(nil, key)
	if depth == 1 && isRecordsKey(key) && opensRecords(s.in.bytes()[start:]) {
		s.open(start)
		return true
	}
	end, err := s.valueEnd(start)
	batch.Aside = true
	if errors.Is(err, errTooLarge) {
		s.addMember(batch, s.in.bytes()[:start], "null}")
	}
	if err != nil {
		return s.splitUp(start, err)
	}
	s.addMember(batch, s.in.bytes()[:end], "}")
	s.in.skip(end)
	return true
}

func (s *jsonSplitter) addMember(batch *sources.Batch, member []byte, closing string) {
	if !s.inMembers {
		s.add(batch, []byte{'{'}, s.path[:len(s.path)-1], 1)
		batch.Data = batch.Data[:len(batch.Data)-1]
	} else {
		// Drop the brace that closed the run, and keep the gap that has followed it since.
		brace := int(batch.Cells[len(batch.Cells)-1].End) - 1
		batch.Data = append(batch.Data[:brace], batch.Data[brace+1:]...)
	}
	batch.Data = append(append(batch.Data, member...), closing...)
	batch.Cells[len(batch.Cells)-1].End, s.inMembers = uint32(len(batch.Data)), true
}

// add delivers a cell at the window's position. Its first madeUp bytes are not in the file.
func (s *jsonSplitter) add(batch *sources.Batch, value []byte, path jsonwalk.Path, madeUp int) {
	place := s.in.at.place()
	place.Column -= madeUp
	place.Path = string(path.Append(make([]byte, 0, 64)))
	batch.Add(sources.TextCell, value)
	batch.Places = append(batch.Places, place)
}

var errTooLarge = errors.New("value too large to be one record")

// valueEnd returns the end of the value at an offset of the window, which it widens as needed.
func (s *jsonSplitter) valueEnd(start int) (int, error) {
	for {
		text := s.in.bytes()
		length, err := s.values.length(text[start:])
		// A number that touches the end of the window may go on.
		cutShort := errors.Is(err, io.ErrUnexpectedEOF) || err == nil && start+length == len(text)
		switch {
		case !cutShort || !s.in.more():
			return start + length, err
		case !s.in.widen():
			return 0, errTooLarge
		}
	}
}

// damagedEnd returns the end of an object that is not valid JSON but whose brackets match. One NaN,
// which Python writes, must not cost all later records their ids.
func (s *jsonSplitter) damagedEnd() (int, error) {
	for s.in.bytes()[0] == '{' {
		if end := matchingBracket(s.in.bytes()); end >= 0 {
			return end + 1, nil
		}
		if !s.in.widen() {
			break
		}
	}
	return 0, jsonwalk.ErrMalformed
}

// splitUp deals with a value at an offset of the window that cannot be delivered whole.
func (s *jsonSplitter) splitUp(start int, cause error) bool {
	switch first := s.in.bytes()[start]; {
	case !errors.Is(cause, errTooLarge) || len(s.path) == maxOpen:
		return s.restAsText()
	case first == '{' || first == '[':
		s.open(start)
		return true
	case first == '"':
		s.in.skip(start + 1)
		s.current = longString(s.in, string(s.path.Append(nil)))
		s.countElement()
		return false
	}
	return s.restAsText()
}

// open consumes the window up to and including the bracket at an offset.
func (s *jsonSplitter) open(bracket int) {
	step := jsonwalk.Step{}
	if s.in.bytes()[bracket] == '{' {
		step.Index = -1
	}
	s.path, s.inMembers = append(s.path, step), false
	s.in.skip(bracket + 1)
}

func (s *jsonSplitter) countElement() {
	if last := len(s.path) - 1; last >= 0 && s.path[last].Index >= 0 {
		s.path[last].Index++
	}
}

func (s *jsonSplitter) restAsText() bool {
	s.current = (&textSplitter{in: s.in, aside: true}).fill
	return false
}
