package strict

import (
	"bytes"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// standsAlone is for the weakest prefixes, which must not be a piece of a path, a name or base64.
func standsAlone(m detectors.Match, text []byte) (detectors.Match, bool) {
	const joints = lex.Hyphen | lex.Plus | lex.Slash
	joinedBefore := joints.At(text, m.Start-1) && len(lex.RunBefore(lex.Alnum, text, m.Start-1, 8)) > 0
	joinedAfter := (joints|lex.Dot).At(text, m.End) && lex.Alnum.At(text, m.End+1)
	return m, !joinedBefore && !joinedAfter && !isWrappedLine(text, m.Span)
}

// isWrappedLine reports whether a span is a whole line under another line of base64.
func isWrappedLine(text []byte, span detectors.Span) bool {
	const shortestLine = 60
	end := span.Start - lex.Suffix(text, span.Start, "\r\n", "\n", `\r\n`, `\n`)
	return end < span.Start && len(lex.RunBefore(lex.Base64, text, end, 2*shortestLine)) >= shortestLine
}

// hasBothCases tells a random body from the hex ids and plain words that follow the same prefix.
func hasBothCases(m detectors.Match, text []byte) (detectors.Match, bool) {
	body := lastGroup(m.Of(text), '_')
	return m, lex.Upper.Any(body) && lex.Lower.Any(body) && !lex.IsCamelCase(body)
}

// endsInSecret rejects a webhook whose ids are there but whose last part is filler.
func endsInSecret(m detectors.Match, text []byte) (detectors.Match, bool) {
	return m, !lex.IsFiller(lastGroup(m.Of(text), '/'))
}

// withFurtherFlyParts takes in the comma-joined parts that belong to the same token.
func withFurtherFlyParts(m detectors.Match, text []byte) (detectors.Match, bool) {
	for lex.Is(text, m.End, ",fm2_") {
		m.End = (lex.Base64 | lex.Base64URL | lex.Equals).Skip(text, m.End+1)
	}
	return m, true
}

func lastGroup(token []byte, separator byte) []byte {
	return token[bytes.LastIndexByte(token, separator)+1:]
}
