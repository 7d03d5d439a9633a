package redact

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNoStartOfAValueIsMissed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.StringMatching(`[!-~é花]([ -~é花]{1,6}|[a-c\t ]{6,9}|[!-~é]{7,9})`), 1, 12).Draw(t, "values")
		filter := newStartFilter()
		for _, value := range values {
			filter.add([]byte(value))
		}
		part := rapid.OneOf(rapid.SampledFrom(values), rapid.StringMatching(`[\x00-\x7fé]`), rapid.Just(" "))
		text := strings.Join(rapid.SliceOfN(part, 1, 200).Draw(t, "parts"), "")
		size := min(len(text), stretchBlocks*blockSize)
		padded := append([]byte(text), make([]byte, len(block{}))...)
		listed, portable := filter.list(new(offsets), padded, size), listPortable(new(offsets), padded, size)
		for at := range size {
			isStart := slices.ContainsFunc(values, func(value string) bool { return strings.HasPrefix(text[at:], value) })
			isListed := slices.Contains(listed, uint16(at)) && slices.Contains(portable, uint16(at))
			if isStart && isBoundary([]byte(text), at) && !isListed {
				t.Fatalf("the value at %d is not listed", at)
			}
		}
	})
}
