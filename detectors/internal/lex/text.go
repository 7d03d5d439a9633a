package lex

import (
	"bytes"
	"strings"
)

// Byte returns the byte at an offset, or 0 outside the text.
func Byte(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

// OneOf reports whether the byte at an offset is among chars.
func OneOf(text []byte, at int, chars string) bool {
	// For so few characters, a loop is quicker than a call.
	for i := 0; i < len(chars) && uint(at) < uint(len(text)); i++ {
		if chars[i] == text[at] {
			return true
		}
	}
	return false
}

// Is reports whether literal stands at an offset, which may lie outside the text.
func Is(text []byte, at int, literal string) bool {
	return at >= 0 && at+len(literal) <= len(text) && string(text[at:at+len(literal)]) == literal
}

// IsFold is [Is] for ASCII letters in either case. The literal must be in lower case.
func IsFold(text []byte, at int, literal string) bool {
	if at < 0 || at+len(literal) > len(text) {
		return false
	}
	for i := range len(literal) {
		if ToLower(text[at+i]) != literal[i] {
			return false
		}
	}
	return true
}

// Prefix returns the length of the first of the literals for which [IsFold] holds, or 0.
func Prefix(text []byte, at int, literals ...string) int {
	first := ToLower(Byte(text, at))
	for _, literal := range literals {
		if literal != "" && literal[0] == first && IsFold(text, at, literal) {
			return len(literal)
		}
	}
	return 0
}

// Suffix is [Prefix] for the literals that end at an offset.
func Suffix(text []byte, end int, literals ...string) int {
	last := ToLower(Byte(text, end-1))
	for _, literal := range literals {
		if literal != "" && literal[len(literal)-1] == last && IsFold(text, end-len(literal), literal) {
			return len(literal)
		}
	}
	return 0
}

// ContainsFold reports whether text holds one of the literals, as [IsFold] compares.
func ContainsFold(text []byte, literals ...string) bool {
	var starts uint64 // A bit for each first byte, by its low bits.
	for _, literal := range literals {
		starts |= 1 << (literal[0]&63 | 0x20)
	}
	for at, c := range text {
		if starts>>(c&63|0x20)&1 != 0 && Prefix(text, at, literals...) > 0 {
			return true
		}
	}
	return false
}

// ToLower folds an ASCII letter.
func ToLower(c byte) byte {
	if Upper.Has(c) {
		return c + 'a' - 'A'
	}
	return c
}

// Words is a list of lower-case words, each with a space on either side. It needs no set-up, which
// keeps it out of a command's start-up time.
type Words string

// Has reports whether word, in any case of its ASCII letters, is in the list.
func (w Words) Has(word []byte) bool {
	var spaced [40]byte
	if len(word) == 0 || len(word)+2 > len(spaced) {
		return false
	}
	spaced[0], spaced[len(word)+1] = ' ', ' '
	for i, c := range word {
		spaced[i+1] = ToLower(c)
	}
	// Searching from the word's first letter on skips most of the list, which spaces would not.
	wanted := spaced[1 : len(word)+2]
	for rest := string(w); ; {
		at := strings.IndexByte(rest[1:], wanted[0]) + 1
		if at == 0 {
			return false
		}
		if rest[at-1] == ' ' && len(rest)-at >= len(wanted) && rest[at:at+len(wanted)] == string(wanted) {
			return true
		}
		rest = rest[at:]
	}
}

// StartsWord reports whether a new word starts at an offset: nothing of an identifier comes before
// it, or only the tail of an escape, such as a written-out \n, a %3D or a terminal's colour code,
// or the short option that takes a user or a password.
func StartsWord(text []byte, at int) bool {
	// Underscores with no word before them are Markdown's emphasis.
	at = Underscore.SkipBack(text, at, 3)
	return !Word.At(text, at-1) || EndsEscape(text, at) || Is(text, at-3, " -") && OneOf(text, at-1, "up")
}

// RunBefore returns the run of a class that ends at an offset, at most limit bytes of it, without
// the tail of a JSON escape that leads into it.
func RunBefore(class Class, text []byte, at, limit int) []byte {
	start := class.SkipBack(text, at, limit)
	if start == at || !Backslash.At(text, start-1) {
		return text[start:at]
	}
	if text[start] == 'u' {
		start += len("0022")
	}
	return text[min(start+1, at):at]
}

// EndsEscape reports whether an escape sequence ends just before an offset.
func EndsEscape(text []byte, at int) bool {
	hexDigits := at - (Hex|UpperHex).SkipBack(text, at, 4)
	switch {
	case Backslash.At(text, at-2) && OneOf(text, at-1, "abefnrtv0"):
		return true
	case hexDigits >= 2 && (Percent.At(text, at-3) || Is(text, at-4, `\x`) || Is(text, at-5, "%25") || Is(text, at-3, "=3D")):
		return true
	case hexDigits == 4 && Is(text, at-6, `\u`):
		return true
	case OneOf(text, at-1, "mKGHJ"):
		start := at - 1
		for start > at-24 && OneOf(text, start-1, "0123456789;") {
			start--
		}
		// The escape character itself is often lost when a terminal's output is pasted.
		return Byte(text, start-1) == '[' && (start < at-1 || Suffix(text, start-1, "\x1b", "1b", `\e`, "033", "^[") > 0)
	}
	return Is(text, at-3, "\x1b(B") || IsFold(text, at-8, `\u001b(b`)
}

// IsCut reports whether an ellipsis or a row of asterisks stands at an offset.
func IsCut(text []byte, at int) bool {
	return Prefix(text, at, "…", "...", "***", "•", "[...", "[…", "<trunc", "[trunc") > 0
}

// IsTemplate reports whether a value only stands for a secret: a variable, a template's slot, or a
// row of masking characters.
func IsTemplate(value []byte) bool {
	if len(value) == 0 {
		return true
	}
	first, last := value[0], value[len(value)-1]
	switch {
	case Prefix(value, 0, "${", "$(", "{{", "#{", "%(", "%{", "<%", "[[", "$env:", "&lt;", "%3c", "%7b", "%24%7b", `\$`, "$${") > 0:
		return true
	case first == '<' && last == '>', first == '{' && last == '}', first == '[' && last == ']':
		return true
	case last == ']' && !bytes.Contains(value, []byte("[")) && !Digit.Any(value): // An optional part, as usage lines write it.
		return true
	case first == '$' || first == '%' && last == '%' && len(value) > 2:
		// Mixed case with digits is a password that happens to start with the sign.
		name := bytes.Trim(value, "$%")
		groups := Groups(name)
		return (Word | Dot).All(name) && (groups&Digit == 0 || groups&Lower == 0 || groups&Upper == 0 && groups&Underscore != 0)
	case first == '%':
		return len(value) == 2
	case Prefix(value, 0, "«", "‹") > 0 && Suffix(value, len(value), "»", "›") > 0:
		return true
	}
	const masks Words = " redacted masked hidden removed filtered scrubbed "
	return len(bytes.Trim(value, "*xX.…•●_-#?")) == 0 || masks.Has(bytes.Trim(value, "*_"))
}
