package redact

import "bytes"

// finder finds any of four bytes at the speed of [bytes.IndexByte], by remembering where each stands next.
type finder struct {
	text  []byte
	marks [4]byte
	next  [4]int
	first int
}

func newFinder(text []byte, marks string) finder {
	return finder{text: text, marks: [4]byte([]byte(marks)), next: [4]int{-1, -1, -1, -1}, first: -1}
}

// from returns the offset of the first mark from at on, or the length of the text. at must not fall.
func (f *finder) from(at int) int {
	if f.first < at {
		f.advance(at)
	}
	return f.first
}

func (f *finder) advance(at int) {
	for i := range f.next {
		if f.next[i] < at {
			if f.next[i] = at + bytes.IndexByte(f.text[at:], f.marks[i]); f.next[i] < at {
				f.next[i] = len(f.text)
			}
		}
	}
	f.first = min(f.next[0], f.next[1], f.next[2], f.next[3])
}

func isWordByte(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 }

func isOneOf(c byte, set string) bool {
	for i := range len(set) {
		if set[i] == c {
			return true
		}
	}
	return false
}

// trimEnd drops trailing spaces and control characters.
func trimEnd(text []byte) []byte {
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}
