package report

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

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

var plainBytes = func() (plain [256]bool) {
	for c := '#' + 1; c < 0x7f; c++ {
		plain[c] = c != '\\'
	}
	return plain
}()

// quote escapes more than JSON demands, so that the output is inert on a terminal and in a CI
// log, where "##[" starts a command.
func (j jsonText) quote(lead, s string) jsonText {
	j = append(j.raw(lead), '"')
	plain := 0
	for plain < len(s) && plainBytes[s[plain]] {
		plain++
	}
	if plain == len(s) || s[plain:] == "…" {
		return append(j.raw(s), '"')
	}
	j = j.raw(s[:plain])
	for _, r := range s[plain:] {
		switch {
		case r == '"', r == '\\':
			j = append(j, '\\', byte(r))
		case printable.Hidden(r), r == '#' && j[len(j)-1] == '#':
			for _, unit := range utf16.AppendRune(nil, r) {
				j = fmt.Appendf(j, `\u%04x`, unit)
			}
		default:
			j = utf8.AppendRune(j, r)
		}
	}
	return append(j, '"')
}

func separator(index int) string {
	if index == 0 {
		return ""
	}
	return ","
}

// writeList writes an array with one item to a line. It calls add concurrently.
func writeList[T any](out *bufio.Writer, lead string, items []T, add func(jsonText, T) jsonText) {
	writeArray(out, lead, len(items), func(j jsonText, i int) jsonText { return add(j, items[i]) })
}

// writeFindings is a faster writeList.
func writeFindings(out *bufio.Writer, lead string, findings []*Finding, add func(jsonText, *Finding) jsonText) {
	writeArray(out, lead, len(findings), func(j jsonText, i int) jsonText { return add(j, fetch(findings, i)) })
}

func writeArray(out *bufio.Writer, lead string, count int, add func(jsonText, int) jsonText) {
	fmt.Fprint(out, lead, "[")
	writeEach(out, count, func(text []byte, i int) []byte { return add(jsonText(text).raw(separator(i)).raw("\n    "), i) })
	if count > 0 {
		fmt.Fprint(out, "\n  ")
	}
	fmt.Fprint(out, "]")
}
