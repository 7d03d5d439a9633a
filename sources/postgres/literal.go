package postgres

import (
	"bytes"
	"encoding/hex"
	"html"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// appendJSON appends the JSON for a value in the server's text form, which it overwrites.
func (t *valueType) appendJSON(dst, literal []byte) []byte {
	switch t.form {
	case array:
		return t.appendArray(dst, literal)
	case composite:
		return t.appendComposite(dst, literal)
	case hstore:
		return appendHstore(dst, literal)
	case json:
		return append(dst, literal...)
	case xml:
		literal = unescapeXML(literal)
	case bytea:
		literal, _ = hex.AppendDecode(literal[:0], bytes.TrimPrefix(literal, []byte(`\x`))) // The server wrote it.
	}
	return appendString(dst, literal)
}

// appendArray reads {a,"b c",NULL}, which may nest and may follow its bounds, as in [0:2]={…}.
func (t *valueType) appendArray(dst, rest []byte) []byte {
	rest = rest[max(bytes.IndexByte(rest, '{'), 0):]
	for len(rest) > 0 {
		switch rest[0] {
		case '{':
			dst, rest = append(dst, '['), rest[1:]
		case '}':
			dst, rest = append(dst, ']'), rest[1:]
		case t.delimiter:
			dst, rest = append(dst, ','), rest[1:]
		default:
			dst, rest = t.element.appendItem(dst, rest, t.delimiter, '}', "NULL")
		}
	}
	return dst
}

// appendComposite reads (a,"b c",), where nothing stands for null.
func (t *valueType) appendComposite(dst, rest []byte) []byte {
	dst = append(dst, '{')
	for i := 0; len(rest) > 1; i++ {
		if i > 0 {
			dst = append(dst, ',')
		}
		var member field
		if i < len(t.fields) {
			member = t.fields[i]
		} else { // The type grew after it was listed.
			member = field{"f" + strconv.Itoa(i+1), &valueType{form: text}}
		}
		dst = append(appendString(dst, member.name), ':')
		dst, rest = member.valueType.appendItem(dst, rest[1:], ',', ')', "")
	}
	return append(dst, '}')
}

// appendHstore reads "a"=>"b", "c"=>NULL.
func appendHstore(dst, rest []byte) []byte {
	plain := valueType{form: text}
	dst = append(dst, '{')
	for len(rest) > 0 {
		switch rest[0] {
		case '=':
			dst, rest = append(dst, ':'), rest[1:]
		case ',':
			dst, rest = append(dst, ','), rest[1:]
		case '>', ' ':
			rest = rest[1:]
		default:
			dst, rest = plain.appendItem(dst, rest, ',', ',', "NULL")
		}
	}
	return append(dst, '}')
}

// appendItem converts the item at the start of rest, and returns what follows it.
func (t *valueType) appendItem(dst, rest []byte, delimiter, closer byte, null string) (json, after []byte) {
	if len(rest) > 0 && rest[0] == '"' {
		item, after := unquote(rest)
		return t.appendJSON(dst, item), after
	}
	end := 0
	for end < len(rest) && rest[end] != delimiter && rest[end] != closer {
		end++
	}
	if string(rest[:end]) == null {
		return append(dst, "null"...), rest[end:]
	}
	return t.appendJSON(dst, rest[:end]), rest[end:]
}

// unquote undoes, in place, the backslashes and doubled quotation marks of a quoted item.
func unquote(quoted []byte) (item, after []byte) {
	size := 0
	for i := 1; i < len(quoted); i++ {
		switch char := quoted[i]; {
		case i+1 < len(quoted) && (char == '\\' || char == '"' && quoted[i+1] == '"'):
			i++
		case char == '"':
			return quoted[:size], quoted[i+1:]
		}
		quoted[size] = quoted[i]
		size++
	}
	return quoted[:size], nil
}

func appendString[Text []byte | string](dst []byte, value Text) []byte {
	dst, _ = jsontext.AppendQuote(dst, value) // It replaces bytes that are not UTF-8.
	return dst
}

func unescapeXML(document []byte) []byte {
	if bytes.IndexByte(document, '&') < 0 {
		return document
	}
	return []byte(html.UnescapeString(string(document)))
}
