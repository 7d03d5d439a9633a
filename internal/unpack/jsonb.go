package unpack

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memsweep/memsweep/internal/jsonwalk"
)

// The element types of SQLite's JSONB.
const (
	jsonbNull = iota
	jsonbTrue
	jsonbFalse
	jsonbInt
	jsonbInt5
	jsonbFloat
	jsonbFloat5
	jsonbText
	jsonbTextEscaped
	jsonbTextEscaped5
	jsonbTextRaw
	jsonbArray
	jsonbObject
	jsonbInvalid
)

// jsonbSizeFollows is the first value of a header's upper half that is no size, but the width of one.
const jsonbSizeFollows = 12

func readJSONB(data []byte) (kind byte, payload, rest []byte) {
	if len(data) == 0 {
		return jsonbInvalid, nil, nil
	}
	kind, size, rest := min(data[0]&0x0f, jsonbInvalid), uint64(data[0]>>4), data[1:]
	if size >= jsonbSizeFollows {
		width := 1 << (size - jsonbSizeFollows)
		if len(rest) < width {
			return jsonbInvalid, nil, nil
		}
		size, rest = bigEndian(rest[:width]), rest[width:]
	}
	if size > uint64(len(rest)) {
		return jsonbInvalid, nil, nil
	}
	return kind, rest[:size], rest[size:]
}

// opensJSONB reports whether the blob is exactly as long as its first bytes say.
func opensJSONB(blob []byte) bool {
	kind, _, rest := readJSONB(blob)
	return jsonbText <= kind && kind <= jsonbObject && len(rest) == 0 && blob[0]>>4 >= jsonbSizeFollows
}

func (d *document) fromJSONB(blob []byte) bool {
	d.reset()
	kind, payload, _ := readJSONB(blob)
	// Any byte can be a header here, so other data can parse as JSONB with a token cut in two.
	d.blurred = opensJSONB(blob) && d.addJSONB(kind, payload, 0)
	return d.blurred
}

func (d *document) addJSONB(kind byte, payload []byte, depth int) bool {
	switch kind {
	case jsonbNull, jsonbTrue, jsonbFalse:
		d.json = append(d.json, "null"...)
		return len(payload) == 0
	case jsonbInt, jsonbFloat:
		d.json = append(d.json, payload...)
		number := jsontext.Value(payload)
		return number.Kind() == '0' && number.IsValid()
	case jsonbTextEscaped5:
		payload = fromJSON5(payload)
		fallthrough
	case jsonbTextEscaped:
		d.addString(jsonwalk.Unescape(nil, payload))
	case jsonbInt5, jsonbFloat5, jsonbText, jsonbTextRaw:
		d.addString(payload)
		// Control bytes mean another format that happens to start like this one.
		return kind == jsonbTextRaw && depth > 0 || isText(payload)
	case jsonbArray:
		return d.addJSONBItems(payload, "[,]", depth+1)
	case jsonbObject:
		return d.addJSONBItems(payload, "{:}", depth+1)
	default:
		return false
	}
	return true
}

// addJSONBItems converts a container. Its marks open it, follow every other item, and close it.
func (d *document) addJSONBItems(data []byte, marks string, depth int) bool {
	isObject := marks[0] == '{'
	d.json = append(d.json, marks[0])
	count := 0
	for ; len(data) > 0; count++ {
		kind, payload, rest := readJSONB(data)
		if count%2 == 1 {
			d.json = append(d.json, marks[1])
		} else if count > 0 {
			d.json = append(d.json, ',')
		}
		isKey := isObject && count%2 == 0
		if isKey && (kind < jsonbText || kind > jsonbTextRaw) || !d.allows(depth) || !d.addJSONB(kind, payload, depth) {
			return false
		}
		data = rest
	}
	d.json = append(d.json, marks[2])
	return !isObject || count%2 == 0
}

// fromJSON5 rewrites the escapes that only JSON5 has as those of JSON.
func fromJSON5(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			out = append(out, text[i])
			continue
		}
		i++
		switch text[i] {
		case '\'':
			out = append(out, '\'')
		case 'x':
			out = append(out, `\u00`...)
		case '0', 'v':
			out = append(out, ' ')
		case '\r', '\n': // The string goes on in the next line.
			if bytes.HasPrefix(text[i:], []byte("\r\n")) {
				i++
			}
		default:
			out = append(out, '\\', text[i])
		}
	}
	return out
}
