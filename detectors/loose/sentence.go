package loose

import (
	"bytes"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// mentionReach is how far after its subject a sentence may give a value, in bytes.
const mentionReach = 120

// nearWords is the number of words that may part a near value from its subject.
const nearWords = 3

// link says how a sentence ties a candidate to its subject.
type link uint8

const (
	// distant and near values only share the sentence with the subject.
	distant link = iota
	near
	// adjacent values follow the subject at once: "with password X".
	adjacent
	// linked values follow a verb, a particle or a colon somewhere after the subject.
	linked
	// stated values follow one that comes right after the subject: "the password is X".
	stated
)

// valueAfter walks the rest of a sentence, from the end of its subject, to the first candidate that
// admits accepts. The verbs are the words that link.
func valueAfter(text []byte, subject detectors.Span, verbs lex.Words, admits func(value, link) bool) value {
	how, words := adjacent, 0
	at := subject.End
	if size, _ := quoteAt(text, at); size > 0 && isClosing(text, at+size) {
		at += size
	} else if size := lex.Prefix(text, at, "'s ", "’s "); size > 0 {
		at, how = at+size, stated
	}
	for at = skipBlanks(text, at); at < min(len(text), subject.End+mentionReach); at = skipBlanks(text, at) {
		// A colon or particle may be the last thing on its line.
		if size := lineBreakAt(text, at); size > 0 && how >= linked && linkBefore(text, lex.Blank.SkipBack(text, at, 8)) {
			at = skipBlanks(text, at+size)
			if v := candidateAt(text, at); (v.writing == quoted || endsLine(text, v.End)) && admits(v, linked) {
				return v
			}
			break
		}
		if sentenceEndAt(text, at) || endsJSONString(text, at) || how != stated && startsCode(text, at) {
			break
		}
		v := candidateAt(text, at)
		if bytes.Equal(v.Of(text), subject.Of(text)) {
			break // The subject comes again, nearer to whatever follows.
		}
		if v.End-v.Start >= shortestPassword && admits(v, how) {
			return v
		}
		end := phraseEnd(text, at, v)
		switch isLink := verbs.Has(text[at:end]) || linkBefore(text, end); {
		case isLink && (words == 0 || how == stated) && end-at <= len("lautete"):
			how = stated
		case isLink && !lex.Is(text, end-3, ") ="): // That would be code.
			how = linked
		case lex.OneOf(text, at, "*(") && end == at+1, how >= linked && isAdverb(text[at:end]):
		case how == adjacent && otherThings.Has(text[at:end]):
			return value{}
		case words < nearWords:
			how, words = near, words+1
		default:
			how = distant
		}
		at = end
	}
	return value{}
}

// isClosing reports whether the quotation mark before an offset ends the subject, as in "senha": ….
func isClosing(text []byte, at int) bool { return lex.OneOf(text, at, ":= ") }

// endsJSONString reports whether a quotation mark at an offset is followed by JSON's punctuation.
func endsJSONString(text []byte, at int) bool {
	at = lex.Backslash.SkipUpTo(text, at, 63)
	return lex.Byte(text, at) == '"' && lex.OneOf(text, at+1, ",]}")
}

// startsCode reports whether a flag, a tag, a block or a pointer stands at an offset, which prose would not have.
func startsCode(text []byte, at int) bool {
	return lex.Prefix(text, at, "--", "<", "{", "}") > 0 || lex.Is(text, at-1, " *") && lex.Lower.At(text, at+1)
}

func isAdverb(word []byte) bool {
	return lex.Words(" still currently just simply actually always agora ahora nun maintenant désormais toujours сейчас ").Has(word)
}

// candidateAt reads a possible value in prose, where Markdown's asterisks count as quotation marks.
func candidateAt(text []byte, at int) value {
	if lex.Is(text, at, "**") && lex.Alnum.At(text, at+2) {
		if length := bytes.Index(text[at+2:min(len(text), at+longestPassword)], []byte("**")); length > 0 {
			return value{Span: detectors.Span{Start: at + 2, End: at + 2 + length}}
		}
	}
	if v, isQuoted := quotedAt(text[:min(len(text), at+longestPassword)], at); isQuoted && v.Start < v.End {
		v.Start, v.End = min(skipBlanks(text, v.Start), v.End), v.End-lex.Suffix(text, v.End, " ", "\u00a0", "\u202f")
		v.End = max(v.Start, v.End)
		return v
	}
	if lex.OneOf(text, at, ":=(|,\"`'\\") {
		return value{Span: detectors.Span{Start: at, End: at}}
	}
	v := valueAt(text, at, "")
	if lex.Is(text, v.End-2, "**") && !lex.Is(text, v.End-3, "*") && v.End-2 > v.Start {
		v.End -= len("**")
	}
	return v
}

// phraseEnd returns the end of what stands at an offset and was no value: a word, a sign, or
// a stretch of a script without spaces.
func phraseEnd(text []byte, at int, v value) int {
	switch {
	case v.writing == quoted:
		_, closing := quoteAt(text, at)
		return min(len(text), lex.Backslash.Skip(text, skipBlanks(text, v.End))+len(closing))
	case v.Start == at && v.End > at:
		// A word may have its colon and the value attached.
		if colon := bytes.IndexAny(v.Of(text), ":="); colon > 0 && !lex.Slash.At(text, at+colon+1) {
			return at + colon + 1
		}
		return v.End
	case !lex.Wide.Has(text[at]):
		return at + 1
	}
	end := at
	for limit := at + mentionReach; lex.Wide.At(text, end) && end < limit; {
		_, size := utf8.DecodeRune(text[end:])
		end += size
		if opening, _ := quoteAt(text, end); opening > 0 || sentenceEndAt(text, end) || skipBlanks(text, end) > end {
			break
		}
	}
	return end
}
