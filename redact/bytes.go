package redact

// byteSet holds 1 for each of its members.
type byteSet [256]uint8

// skipTo returns the offset of the next member of the set, or the length of the text.
func skipTo(set *byteSet, text []byte, at int) int {
	for ; at+8 <= len(text); at += 8 {
		if w := (*[8]byte)(text[at:]); set[w[0]]|set[w[1]]|set[w[2]]|set[w[3]]|set[w[4]]|set[w[5]]|set[w[6]]|set[w[7]] != 0 {
			break
		}
	}
	for at < len(text) && set[text[at]] == 0 {
		at++
	}
	return at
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
