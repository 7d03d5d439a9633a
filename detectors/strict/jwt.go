package strict

import (
	"bytes"
	"encoding/base64"
	"math"

	"github.com/go-json-experiment/json"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// shortestSignature is the length of an HS256 signature.
const shortestSignature = 43

func jwtProbe(embedded bool) detectors.Probe {
	check := func(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
		if !embedded && !lex.StartsWord(text, at) {
			return dst, at
		}
		return matchJWT(dst, text, at)
	}
	return detectors.Probe{Anchors: []string{"eyJ"}, InRun: true, Check: check}
}

func matchJWT(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	header, next := segmentAt(text, at)
	resume := header.End
	if next == 0 || header.End-at < len("eyJhbGciOiJ9") {
		return dst, resume
	}
	claims, next := segmentAt(text, next)
	if next == 0 {
		return dst, resume
	}
	last, next := segmentAt(text, next)
	size := last.End - last.Start
	if size == 0 || size < shortestSignature && lex.IsCut(text, last.End) || lex.IsTemplate(last.Of(text)) {
		return dst, resume
	}
	fields := decodeSegment(header.Of(text))
	if bytes.Contains(fields, []byte(`"enc"`)) {
		// An encrypted token has two more segments, and may leave the second empty.
		for i := 0; i < 2 && next > 0; i++ {
			last, next = segmentAt(text, next)
		}
	} else if claims.Start == claims.End || !bytes.Contains(fields, []byte(`"alg"`)) && !lex.Is(text, claims.Start, "eyJ") {
		return dst, resume
	}
	m := detectors.Match{Span: detectors.Span{Start: at, End: last.End}, Shown: len("eyJ") + sampleSize}
	m.Expires, m.Example = readClaims(decodeSegment(claims.Of(text)))
	return append(dst, m), m.End
}

// segmentAt returns the segment at an offset and the start of the next, or 0 if no dot follows.
func segmentAt(text []byte, at int) (segment detectors.Span, next int) {
	segment = detectors.Span{Start: at, End: lex.Base64URL.Skip(text, at)}
	if end := lex.Equals.SkipUpTo(text, segment.End, 2); lex.Dot.At(text, end) {
		return segment, end + 1
	}
	return segment, 0
}

// decodeSegment returns as much as can be decoded.
func decodeSegment(segment []byte) []byte {
	decoded, _ := base64.RawURLEncoding.AppendDecode(nil, segment)
	return decoded
}

// readClaims returns the expiry, and whether these are the claims of a well-known sample token.
func readClaims(payload []byte) (expires int64, example bool) {
	var claims struct {
		Expires float64 `json:"exp"`
	}
	const year9999 = 253402300799
	if bytes.Contains(payload, []byte(`"exp"`)) && json.Unmarshal(payload, &claims) == nil {
		expires = int64(math.Max(0, math.Min(claims.Expires, year9999)))
	}
	for _, sample := range [...]string{`"sub":"1234567890"`, `"iss":"joe"`, `"iss":"supabase-demo"`} {
		example = example || bytes.Contains(payload, []byte(sample))
	}
	return expires, example
}
