package guard

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/internal/inspect"
	"github.com/memsweep/memsweep/internal/jsonwalk"
)

// MarkerDetector is the [Error.Detector] of a call that carries a marker.
const MarkerDetector = "secret-marker"

const markerOpen, markerClose = "[[SECRET:", "]]"

// Conceal is for the way back: it replaces each secret in a result, text or JSON, with a marker
// such as [[SECRET:GITHUB_TOKEN]], and counts them by detector. No other byte changes, and valid
// JSON stays valid. A clean value is returned as it is; after an error, pass nothing on.
func (g *Guard) Conceal(value []byte) (out []byte, found map[string]int, err error) {
	hits, err := g.thorough().Value(nil, "", value)
	if err != nil {
		return nil, nil, uncheckedError("", err)
	}
	hits = slices.DeleteFunc(hits, func(hit inspect.Hit) bool { return !g.blocks(&hit) })
	if len(hits) == 0 {
		return value, nil, nil
	}
	out, found = make([]byte, 0, len(value)), map[string]int{}
	copied := 0
	replace := func(span detectors.Span, text string) {
		out = append(append(out, value[copied:max(copied, span.Start)]...), text...)
		copied = span.End
	}
	numbers := sync.OnceValue(func() []detectors.Span { return numberSpans(value) })
	for i := range hits {
		hit := &hits[i]
		if hit.Secret.End <= copied {
			continue
		}
		detector := hit.Match.Rule.Name
		found[detector]++
		secret, text := hit.Secret, marker(detector)
		if len(bytes.TrimLeft(hit.Text, "0123456789+-.eE")) == 0 {
			if at, inNumber := slices.BinarySearchFunc(numbers(), secret, compareSpans); inNumber {
				secret, text = numbers()[at], `"`+text+`"`
			}
		}
		replace(secret, text)
		if detector == PEMPrivateKey && !bytes.Contains(secret.Of(value), []byte("-----END")) {
			next := len(value)
			if i+1 < len(hits) {
				next = max(copied, hits[i+1].Secret.Start)
			}
			for _, line := range g.strayKeyLines(value, copied, next) {
				replace(line, text)
			}
		}
	}
	return append(out, value[copied:]...), found, nil
}

// numberSpans locates the numbers of a JSON document. A user's pattern can match in one, and the
// marker that replaces it has to be a string.
func numberSpans(doc []byte) (spans []detectors.Span) {
	if !jsonwalk.Looks(doc) {
		return nil
	}
	err := jsonwalk.Walk(doc, func(leaf *jsonwalk.Leaf) bool {
		if leaf.Kind == jsonwalk.Number {
			spans = append(spans, detectors.Span{Start: leaf.Start, End: leaf.Start + len(leaf.Raw)})
		}
		return true
	})
	if err != nil {
		return nil
	}
	return spans
}

func compareSpans(a, b detectors.Span) int {
	if a.Overlaps(b) {
		return 0
	}
	return a.Start - b.Start
}

func marker(detector string) string {
	return markerOpen + strings.Map(func(r rune) rune {
		if !isMarkerRune(r) {
			return '_'
		}
		return r
	}, strings.ToUpper(detector)) + markerClose
}

func isMarkerRune(r rune) bool { return 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' }

// markerRule finds markers in the same pass as secrets, and so under any JSON escaping. It has
// the weakest tier, which keeps it from displacing a secret.
func markerRule() detectors.Rule {
	check := func(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
		name := text[at+len(markerOpen):]
		// A model may respell the name as the detector's own.
		rest := bytes.TrimLeftFunc(name, func(r rune) bool { return isMarkerRune(r) || r == '-' || 'a' <= r && r <= 'z' })
		end := len(text) - len(rest)
		if len(rest) < len(name) && bytes.HasPrefix(rest, []byte(markerClose)) {
			dst = append(dst, detectors.Match{Span: detectors.Span{Start: at, End: end + len(markerClose)}, Shown: len(markerOpen)})
		}
		return dst, end
	}
	return detectors.Rule{
		Name:   MarkerDetector,
		Title:  "Marker of a hidden secret",
		Tier:   detectors.PII,
		Probes: []detectors.Probe{{Anchors: []string{markerOpen}, Check: check}},
	}
}
