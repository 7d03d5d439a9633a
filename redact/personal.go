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
	words := splitWords(key)
	if len(words) > 1 && portugueseHeads(words[0]) {
		return !slices.ContainsFunc(words[1:], func(word string) bool { return things(word) || attributes(word) })
	}
	if at := slices.IndexFunc(words, joiners); at > 0 && at+1 < len(words) {
		// "Name of patient" is "patient name".
		return endsInHead(words) || endsInHead(append(slices.Clone(words[at+1:]), words[:at]...))
	}
	return endsInHead(words)
}

func endsInHead(words []string) bool {
	for ; len(words) > 0; words = words[:len(words)-1] {
		last, previous := words[len(words)-1], ""
		if len(words) > 1 {
			previous = words[len(words)-2]
		}
		singular := strings.TrimSuffix(last, "s")
		owner, isName := strings.CutSuffix(singular, "name")
		switch {
		case wholeKeys(strings.Join(words, "")), compounds(strings.Join(words, "")), heads(previous+singular) && previous != "":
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

// splitWords cuts a key at whatever is no letter and at the humps of camel case, in lower case.
func splitWords(key string) (words []string) {
	for run := range strings.FieldsFuncSeq(key, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }) {
		upper := func(i int) bool { return run[i] <= 'Z' }
		start := 0
		for i := 1; i < len(run); i++ {
			if upper(i) && (!upper(i-1) || i+1 < len(run) && !upper(i+1) && run[i+1:] != "s") {
				words, start = append(words, strings.ToLower(run[start:i])), i
			}
		}
		words = append(words, strings.ToLower(run[start:]))
	}
	return words
}
