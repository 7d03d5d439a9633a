package files

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

const blanks = " \t\r\n"

func trimBlank(text []byte) []byte { return bytes.TrimLeft(text, blanks) }

// valueReader finds where JSON values end.
type valueReader struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

func (v *valueReader) decoderOf(text []byte) *jsontext.Decoder {
	v.input = *bytes.NewBuffer(text) // The decoder reads a bytes.Buffer in place.
	v.decoder.Reset(&v.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &v.decoder
}

// length returns the length of the value with which text starts.
func (v *valueReader) length(text []byte) (int, error) {
	value, err := v.decoderOf(text).ReadValue()
	return len(value), err
}

// member returns the raw key of the member with which text starts, and the offset of its value.
func (v *valueReader) member(text []byte) (key []byte, value int, ok bool) {
	if len(text) == 0 || text[0] != '"' {
		return nil, 0, false
	}
	end, err := v.length(text)
	if err != nil {
		return nil, 0, false
	}
	rest, ok := bytes.CutPrefix(trimBlank(text[end:]), []byte{':'})
	rest = trimBlank(rest)
	return text[1 : end-1], len(text) - len(rest), ok && len(rest) > 0
}

// isEnvelope reports whether text starts with an object that wraps a list of records, as
// {"items": […], "count": 2} does. An object with an id of its own is a record itself.
func (v *valueReader) isEnvelope(text []byte) bool {
	const leadingMembers = 16
	rest, ok := bytes.CutPrefix(text, []byte{'{'})
	for i := 0; ok && i < leadingMembers; i++ {
		rest = trimBlank(rest)
		key, start, isMember := v.member(rest)
		if !isMember || string(key) == "id" {
			return false
		}
		if isRecordsKey(key) && opensRecords(rest[start:]) {
			return true
		}
		length, err := v.length(rest[start:])
		if err != nil {
			return false
		}
		rest, ok = bytes.CutPrefix(trimBlank(rest[start+length:]), []byte{','})
	}
	return false
}

// matchingBracket returns the offset of the bracket that closes the first byte of text, or -1.
func matchingBracket(text []byte) int {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// remarkLength returns the length of the comment line or Markdown fence with which text starts, or 0.
func remarkLength(text []byte) int {
	if !bytes.HasPrefix(text, []byte("//")) && !bytes.HasPrefix(text, []byte("#")) && !bytes.HasPrefix(text, []byte("```")) {
		return 0
	}
	return bytes.IndexByte(text, '\n') + 1
}

func isRecordsKey(key []byte) bool {
	switch string(key) {
	case "items", "memories", "results", "records", "rows", "data", "entities", "relations":
		return true
	}
	return false
}

// opensRecords reports whether text starts with an array whose first element is an object.
func opensRecords(text []byte) bool {
	inside, ok := bytes.CutPrefix(trimBlank(text), []byte{'['})
	return ok && bytes.HasPrefix(trimBlank(inside), []byte{'{'})
}
