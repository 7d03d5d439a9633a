package redact

import (
	"slices"
	"strings"
	"unicode"
)

// isPersonal reports whether [Personal] covers a key, however it is spelled.
func isPersonal(key string) bool {
	const longestKey = 120
	if len(key) > longestKey {
		return false
	}
	if !strings.ContainsFunc(key, func(r rune) bool { return r > unicode.MaxASCII }) {
		return isPersonalInLatin(key)
	}
	key = withoutAccents(key)
	return isPersonalInJapanese(key) || isPersonalInLatin(key)
}

func isPersonalInLatin(key string) bool {
	// A remark in brackets does not change what a column holds: "Phone (daytime)".
	if name, _, found := strings.Cut(key, "("); found && isPersonalInLatin(name) {
		return true
	}
	var room [8]string
	words, joined := splitWords(room[:0], key)
	if len(words) > 1 && portugueseHeads(words[0]) {
		return !slices.ContainsFunc(words[1:], func(word string) bool { return things(word) || attributes(word) })
	}
	if at := slices.IndexFunc(words, joiners); at > 0 && at+1 < len(words) {
		// "Name of patient" is "patient name".
		turned := slices.Concat(words[at+1:], words[:at])
		return endsInHead(words, joined) || endsInHead(turned, strings.Join(turned, ""))
	}
	return endsInHead(words, joined)
}

// endsInHead takes the words of a key, and the same with nothing between them.
func endsInHead(words []string, joined string) bool {
	for ; len(words) > 0; words = words[:len(words)-1] {
		last, previous := words[len(words)-1], ""
		if len(words) > 1 {
			previous = words[len(words)-2]
		}
		singular := strings.TrimSuffix(last, "s")
		owner, isName := strings.CutSuffix(singular, "name")
		pair := joined[len(joined)-len(last)-len(previous):][:len(previous)+len(singular)]
		switch {
		case wholeKeys(joined), compounds(joined), previous != "" && heads(pair):
			return true
		case heads(singular):
			return !switches(words[0]) && (singular != "zip" || !things(previous))
		case isName && owner != "":
			return people(owner)
		case isName, owned(last):
			return !things(previous)
		case !qualifiers(last) && !qualifiers(singular):
			return compounds(last)
		}
		joined = joined[:len(joined)-len(last)]
	}
	return false
}

func isPersonalInJapanese(key string) bool {
	key = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || r == '〒' {
			return unicode.ToLower(r)
		}
		return -1
	}, key)
	for attribute := range strings.FieldsSeq(japaneseAttributes) {
		if strings.HasSuffix(key, attribute) {
			return false
		}
	}
	for head := range strings.FieldsSeq(japaneseHeads) {
		if strings.Contains(key, head) {
			return true
		}
	}
	return japaneseWholeKeys(key)
}

// splitWords cuts a key at whatever is no ASCII letter and at the humps of camel case. It appends
// the words, in lower case, to dst. They are the parts of joined.
func splitWords(dst []string, key string) (words []string, joined string) {
	upper := func(i int) bool { return key[i]-'A' < 26 }
	lower := func(i int) bool { return i < len(key) && key[i]-'a' < 26 }
	letter := func(i int) bool { return i < len(key) && (upper(i) || lower(i)) }
	var letters strings.Builder
	letters.Grow(len(key))
	for i, start := 0, 0; i < len(key); i++ {
		if !letter(i) {
			continue
		}
		letters.WriteByte(key[i] | 0x20)
		// The last capital of "URLPath" starts a word, but not that of "URLs".
		isHump := letter(i+1) && upper(i+1) && (lower(i) || lower(i+2) && (key[i+2] != 's' || letter(i+3)))
		if isHump || !letter(i+1) {
			dst, start = append(dst, letters.String()[start:]), letters.Len()
		}
	}
	return dst, letters.String()
}
