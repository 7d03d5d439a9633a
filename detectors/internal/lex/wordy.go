package lex

import "bytes"

// IsFiller reports whether the body of a token is a row of x, apart from separators and the few
// characters that its format fixes.
func IsFiller(body []byte) bool {
	filler := bytes.Count(body, []byte("x")) + bytes.Count(body, []byte("X"))
	return filler >= 8 && Alnum.Count(body)-filler <= min(filler/2, 12)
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
		case Upper.Any(part) && Lower.Any(part):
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

// IsCamelCase reports whether letters and digits read as a name made of words. Random text falls
// into short pieces, of which many are numbers, capitals, or letters that no word would have.
func IsCamelCase(text []byte) bool {
	if !Alnum.All(text) || Lower.Count(text)*3 < len(text)*2 || !IsPronounceable(text) {
		return false
	}
	pieces, odd := 0, 0
	for at := 0; at < len(text); pieces++ {
		end := max(WordEnd(text, at), Digit.Skip(text, at))
		if piece := text[at:end]; len(piece) == 1 || !Lower.Any(piece) || !IsSpeakable(piece) {
			odd++
		}
		at = end
	}
	return pieces*4 <= len(text)+4 && odd <= 1+len(text)/32 && odd*2 <= pieces
}

// WordEnd returns the end of the word at an offset, be it in lower case, capitals or camel case.
func WordEnd(text []byte, at int) int {
	const longest = 32
	if Upper.At(text, at) && Upper.At(text, at+1) {
		return Upper.SkipUpTo(text, at, longest)
	}
	return Lower.SkipUpTo(text, Upper.SkipUpTo(text, at, 1), longest)
}

// IsPronounceable reports whether text has the share of vowels that words have.
func IsPronounceable(text []byte) bool {
	n := vowels(text)
	return n*100 >= len(text)*28 && n*100 <= len(text)*65
}

// IsSpeakable reports whether letters could be words: they have vowels, and well spread, and at
// most one of the letters that words avoid.
func IsSpeakable(text []byte) bool {
	consonants, rare := 0, 0
	for at := range text {
		if consonants++; vowels(text[at:at+1]) > 0 {
			consonants = 0
		}
		if OneOf(text, at, "jqxzJQXZ") {
			rare++
		}
		if consonants == 5 || rare == 2 {
			return false
		}
	}
	return consonants < len(text)
}

func vowels(text []byte) (n int) {
	for at := range text {
		const vowelBits = 1 | 1<<('e'-'a') | 1<<('i'-'a') | 1<<('o'-'a') | 1<<('u'-'a') | 1<<('y'-'a')
		if uint32(vowelBits)>>(text[at]|0x20-'a')&1 != 0 {
			n++
		}
	}
	return n
}
