package redact

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNoStartOfAValueIsMissed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.StringMatching(`[!-~é花][ -~é花]{1,6}`), 1, 12).Draw(t, "values")
		filter := newStartFilter()
		for _, value := range values {
			filter.add([]byte(value))
		}
		part := rapid.OneOf(rapid.SampledFrom(values), rapid.StringMatching(`[\x00-\x7fé]`))
		text := strings.Join(rapid.SliceOfN(part, 1, 40).Draw(t, "parts"), "")
		var b block
		size := min(copy(b[:], text), blockSize)
		listed, portable := filter.list(new(offsets), b[:], size), listPortable(new(offsets), b[:], size)
		for at := range size {
			for _, value := range values {
				if strings.HasPrefix(text[at:], value) && isBoundary([]byte(text), at) && !(slices.Contains(listed, uint16(at)) && slices.Contains(portable, uint16(at))) {
					t.Fatalf("%q at %d is not marked", value, at)
				}
			}
		}
	})
}
