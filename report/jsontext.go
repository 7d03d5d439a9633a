package report

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"strconv"
	"unicode/utf16"

	"github.com/memsweep/memsweep/internal/printable"
)

// jsonText builds JSON by appending, several times faster than a general encoder. Each method
// takes the literal text that leads up to its value.
type jsonText []byte

func (j jsonText) raw(literal string) jsonText { return append(j, literal...) }

func (j jsonText) number(lead string, n int64) jsonText { return strconv.AppendInt(j.raw(lead), n, 10) }

func (j jsonText) count(lead string, n int) jsonText { return j.number(lead, int64(n)) }

func (j jsonText) flag(lead string, b bool) jsonText { return strconv.AppendBool(j.raw(lead), b) }

func (j jsonText) text(lead string, t Text) jsonText { return j.quote(lead, t.masked) }

func (j jsonText) texts(lead string, list []Text) jsonText {
	j = j.raw(lead).raw("[")
	for i, t := range list {
		j = j.text(separator(i), t)
	}
	return j.raw("]")
}

// fingerprint writes an empty string for a report that has no key.
func (j jsonText) fingerprint(lead string, f *Fingerprint, r *Report) jsonText {
	j = j.raw(lead).raw(`"`)
	if r.KeyID != "" {
		j = hex.AppendEncode(j, f[:])
	}
	return j.raw(`"`)
}

// quote escapes more than JSON demands, so that the output is inert on a terminal and in a CI
// log, where "##[" starts a command.
func (j jsonText) quote(lead, s string) jsonText {
	j = append(j.raw(lead), '"')
	plain := 0
	for i, r := range s {
		if '#' < r && r < 0x7f && r != '\\' || r != '"' && r != '#' && r != '\\' && !printable.Hidden(r) {
			continue
		}
		if r == '#' && (i == 0 || s[i-1] != '#') {
			continue
		}
		j = j.raw(s[plain:i])
		plain = i + len(string(r))
		if r == '"' || r == '\\' {
			j = append(j, '\\', byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			j = fmt.Appendf(j, `\u%04x`, unit)
		}
	}
	return append(j.raw(s[plain:]), '"')
}

func separator(index int) string {
	if index == 0 {
		return ""
	}
	return ","
}

// writeList writes an array with one item to a line.
func writeList[T any](out *bufio.Writer, lead string, items []T, add func(jsonText, T) jsonText) {
	line := jsonText(lead).raw("[")
	for i, item := range items {
		line = add(line.raw(separator(i)).raw("\n    "), item)
		_, _ = out.Write(line)
		line = line[:0]
	}
	if len(items) > 0 {
		line = line.raw("\n  ")
	}
	_, _ = out.Write(line.raw("]"))
}
