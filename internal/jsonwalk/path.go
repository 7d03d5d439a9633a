package jsonwalk

import (
	"slices"
	"strconv"
)

// Step is one level of a path: the element Index of an array or, where Index is -1, the member Key.
type Step struct {
	Key   []byte
	Index int
}

// Path leads from the top of a document to a value.
type Path []Step

// Append writes the path after dst, so that "source" grows to "source.notes[2]".
// Keys can hold secrets: mask the result before it is shown.
func (p Path) Append(dst []byte) []byte {
	for _, step := range p {
		if step.Index >= 0 {
			dst = append(strconv.AppendInt(append(dst, '['), int64(step.Index), 10), ']')
			continue
		}
		if len(dst) > 0 {
			dst = append(dst, '.')
		}
		dst = append(dst, step.Key...)
	}
	return dst
}

// LastKey returns the nearest key above the value, or nil if there is none.
func (p Path) LastKey() []byte {
	for _, step := range slices.Backward(p) {
		if step.Index < 0 {
			return step.Key
		}
	}
	return nil
}
