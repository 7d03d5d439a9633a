package lex

import "bytes"

// IsFiller reports whether the body of a token is a row of x, apart from separators and the few
// characters that its format fixes.
func IsFiller(body []byte) bool {
	filler := bytes.Count(body, []byte("x")) + bytes.Count(body, []byte("X"))
	others := Alnum.Count(body) - filler
	return filler >= 8 && others <= min(filler/2, 12)
}

// IsJoinedWords reports whether text is several words or short numbers joined by hyphens,
// underscores or dots, as names of branches, classes and placeholders are.
func IsJoinedWords(text []byte) bool {
	words := 0
	for at := 0; at < len(text); at++ {
		end := Alnum.Skip(text, at)
		switch part := text[at:end]; {
		case end < len(text) && !(Hyphen | Underscore | Dot).Has(text[end]):
			return false
		case isWord(part):
			words++
		case len(part) > 4 && (len(part) > 8 || !Digit.All(part)):
			return false
		case Digit.Any(part) && Upper.Any(part) && Lower.Any(part):
			return false
		}
		at = end
	}
	return words >= 2
}

// isWord reports whether text is letters in one case, or capitalised, with at most two digits after.
func isWord(text []byte) bool {
	letters := text[:Digit.SkipBack(text, len(text), 2)]
	if len(letters) < 2 || len(letters) > 20 || !Letter.Has(letters[0]) {
		return false
	}
	return (Lower.All(letters[1:]) || Upper.All(letters)) && (len(letters) < 5 || vowels(letters) > 0)
}

// IsCamelCase reports whether letters and digits read as a name made of words. Random text changes
// case about every second character, has few vowels, and has
// every letter equally often.
func IsCamelCase(text []byte) bool {
	changes, rare, consonants := 0, 0, 0
	for i := 1; i < len(text); i++ {
		if Upper.Has(text[i]) && !Upper.Has(text[i-1]) || Digit.Has(text[i]) && !Digit.Has(text[i-1]) {
			changes++
		}
		if OneOf(text, i, "jqxzJQXZ") {
			rare++
		}
		if consonants++; !Lower.Has(text[i]) || vowels(text[i:i+1]) > 0 {
			consonants = 0
		} else if consonants == 5 {
			return false
		}
	}
	return Alnum.All(text) && Lower.Count(text)*3 >= len(text)*2 && changes*4 <= len(text) && rare <= 1+len(text)/32 &&
		IsPronounceable(text)
}

// IsPronounceable reports whether text has the share of vowels that words have.
func IsPronounceable(text []byte) bool {
	n := vowels(text)
	return n*100 >= len(text)*28 && n*100 <= len(text)*65
}

// IsSpeakable is a harder test than [IsPronounceable], for capitals, where case tells nothing:
// the vowels must be spread, and the letters that words avoid must be missing.
func IsSpeakable(text []byte) bool {
	for at := 4; at <= len(text); at++ {
		if vowels(text[at-4:at]) == 0 {
			return false
		}
	}
	return IsPronounceable(text) && !bytes.ContainsAny(text, "JQXZ")
}

func vowels(text []byte) (n int) {
	for at := range text {
		if OneOf(text, at, "aeiouyAEIOUY") {
			n++
		}
	}
	return n
}
