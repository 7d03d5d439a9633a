package redact

import (
	"bytes"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/memsweep/memsweep/detectors"
)

const (
	placeholderOpen, placeholderClose = "[[PII:", "]]"
	// otherKind is for a key that gives no name to its placeholders.
	otherKind   = "FIELD"
	longestKind = 40
)

// placeholder is text of a placeholder's shape, whoever wrote it.
type placeholder struct {
	detectors.Span
	kind, number []byte
}

// appendPlaceholder leaves out a number of 0, which makes a label that nothing restores.
func appendPlaceholder(dst []byte, kind string, number uint64) []byte {
	dst = append(append(dst, placeholderOpen...), kind...)
	if number > 0 {
		dst = strconv.AppendUint(append(dst, ':'), number, 10)
	}
	return append(dst, placeholderClose...)
}

func placeholders(text []byte) iter.Seq[placeholder] {
	return func(yield func(placeholder) bool) {
		for at := 0; ; {
			skipped := bytes.Index(text[at:], []byte(placeholderOpen))
			if skipped < 0 {
				return
			}
			start := at + skipped
			at = start + len(placeholderOpen)
			afterKind := bytes.TrimLeftFunc(text[at:], isKindRune)
			digits, hasColon := bytes.CutPrefix(afterKind, []byte(":"))
			rest := bytes.TrimLeft(digits, "0123456789")
			found := placeholder{kind: text[at : len(text)-len(afterKind)], number: digits[:len(digits)-len(rest)]}
			found.Span = detectors.Span{Start: start, End: len(text) - len(rest) + len(placeholderClose)}
			if hasColon && len(found.kind) > 0 && len(found.number) > 0 && bytes.HasPrefix(rest, []byte(placeholderClose)) && !yield(found) {
				return
			}
		}
	}
}

func isKindRune(r rune) bool { return 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' }

// kindOf names placeholders after a key or a pattern: "endereço" gives ENDERECO.
func kindOf(name string) string {
	words := strings.FieldsFunc(strings.ToUpper(withoutAccents(name)), func(r rune) bool { return r == '_' || !isKindRune(r) })
	kind := strings.Join(words, "_")
	if !strings.ContainsFunc(kind, unicode.IsLetter) || len(kind) > longestKind {
		return otherKind
	}
	return kind
}

// unify gives one spelling to full-width, half-width and decomposed characters.
func unify(name string) string { return norm.NFKC.String(strings.Trim(name, "\ufeff")) }

func withoutAccents(name string) string {
	return unify(strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return r
	}, norm.NFKD.String(name)))
}
