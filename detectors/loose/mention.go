package loose

import (
	"bytes"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// mentionReach is how far after its subject a sentence may give a value, in bytes.
const mentionReach = 120

// link says how a sentence ties a candidate to its subject.
type link uint8

const (
	unlinked link = iota
	// adjacent values follow the subject at once: "with password X".
	adjacent
	// linked values follow a verb, a particle or a colon somewhere after the subject.
	linked
	// stated values follow one that comes right after the subject: "the password is X".
	stated
)

// matchPasswordMention finds the password that a sentence gives.
func matchPasswordMention(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	subject, english := passwordWordAt(text, at)
	if subject.End == 0 || english && !isInSentence(text, subject) {
		return dst, at
	}
	admits := isMentionedPassword
	if subject.End-subject.Start <= len("pwd") {
		admits = func(text []byte, v value, how link) bool {
			return how >= adjacent && looksChosen(v.Of(text)) && isAmidText(text, at) && isMentionedPassword(text, v, how)
		}
	}
	v, read := valueAfter(text, subject.End, admits)
	if v.End > 0 {
		return append(dst, leadAt(text, subject.Start, subject.End, v.Span)), v.End
	}
	if v := valueBefore(text, subject.Start); v.End > 0 {
		return append(dst, leadAt(text, v.Start, v.Start, v.Span)), at
	}
	return dst, read - mentionReach
}

// isInSentence tells the word from the key of the same name, which is left to the assignment rule.
func isInSentence(text []byte, word detectors.Span) bool {
	if (lex.Word|lex.Dot|lex.Slash).At(text, word.Start-1) && !lex.EndsEscape(text, word.Start) || lex.Graphic.At(text, word.End) && !continuesSentence(text, word.End) {
		return false
	}
	next := skipBlanks(text, word.End)
	isKey := lex.Equals.At(text, next) || lex.Byte(text, next) == ':' && !lex.Letter.At(text, word.Start-2)
	return !isKey && !lex.Is(text, (lex.Letter|lex.Hyphen).SkipBack(text, word.Start, 32), "--")
}

// continuesSentence reports whether the punctuation after a word is that of prose or Markdown.
func continuesSentence(text []byte, at int) bool {
	return lex.OneOf(text, at, ":*`") || lex.Is(text, at, "'s ") || lex.Dot.At(text, at) && !lex.Graphic.At(text, at+1) ||
		lex.Is(text, at, `\t`) || lex.Is(text, at, `."`)
}

// valueAfter walks the rest of a sentence, from the end of its subject, to the first candidate that
// admits accepts. It also returns how far it read.
func valueAfter(text []byte, from int, admits func([]byte, value, link) bool) (found value, read int) {
	how, words := adjacent, 0
	at := from
	if size, _ := quoteAt(text, at); size > 0 && isClosing(text, at+size) {
		at += size
	} else if size := lex.Prefix(text, at, "'s ", "’s "); size > 0 {
		at, how = at+size, stated
	}
	for at = skipBlanks(text, at); at < min(len(text), from+mentionReach); at = skipBlanks(text, at) {
		// A colon or particle may be the last thing on its line.
		if size := lineBreakAt(text, at); size > 0 && how >= linked && linkBefore(text, lex.Blank.SkipBack(text, at, 8)) {
			at = skipBlanks(text, at+size)
			if v := candidateAt(text, at); (v.writing == quoted || endsLine(text, v.End)) && admits(text, v, linked) {
				return v, v.End
			}
			break
		}
		if sentenceEndAt(text, at) || endsJSONString(text, at) || how != stated && startsCode(text, at) {
			break
		}
		v := candidateAt(text, at)
		if v.End-v.Start >= shortestPassword && admits(text, v, how) {
			return v, v.End
		}
		end := phraseEnd(text, at, v)
		switch isLink := links.Has(text[at:end]) || linkBefore(text, end); {
		case isLink && (words == 0 || how == stated) && end-at <= len("lautete"):
			how = stated
		case isLink:
			how = linked
		case lex.OneOf(text, at, "*(") && end == at+1, how >= linked && isAdverb(text[at:end]):
		default:
			how, words = unlinked, words+1
		}
		at = end
	}
	return value{}, at
}

// isClosing reports whether the quotation mark before an offset ends the subject, as in "senha": ….
func isClosing(text []byte, at int) bool { return lex.OneOf(text, at, ":= ") }

// endsJSONString reports whether a quotation mark at an offset is followed by JSON's punctuation.
func endsJSONString(text []byte, at int) bool {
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

// isMentionedPassword asks more of a candidate the less the sentence says that it is the password.
func isMentionedPassword(text []byte, v value, how link) bool {
	word := v.Of(text)
	groups := lex.Groups(word)
	isMarked := v.writing == quoted && text[v.Start-1] != '`'
	if len(word) < shortestPassword || groups&lex.Alnum == 0 || !isMarked && lex.Letter.All(word) && (how != stated || lex.Upper.Count(word) < 3) {
		return false
	}
	switch {
	case lex.Digit.All(word):
		isYear := len(word) == 4 && lex.Prefix(word, 0, "19", "20") > 0
		return how >= linked && (how == stated || len(word) >= 6) && !isYear && !unitAt(text, v.End)
	case lex.OneOf(word, 0, "-%/.") || isTerm(word) || isStandIn(word) || v.writing != quoted && isCode(word) || lex.Equals.Any(bytes.TrimRight(word, "=")):
		return false
	case groups&lex.Blank != 0:
		return isMarked && how >= linked && isPassphrase(word)
	case !looksChosen(word):
		isPhrase := lex.Hyphen.Count(word) >= 2 && len(word) >= 18 && lex.IsJoinedWords(word) && endsClause(text, v.End)
		isHumped := lex.Letter.All(word) && lex.Upper.Has(word[0]) && lex.IsCamelCase(word) && endsClause(text, v.End)
		return groups&lex.Wide == 0 && !namesCredential(word) &&
			(isMarked && how != unlinked || how == stated && (isPhrase || isHumped) || how >= linked && isToken(word))
	case !isMarked && (isCode(word) || lex.Underscore.Any(word) && namesCredential(word) && isName(word)):
		return false
	case how == stated || how != unlinked && isMarked:
		return true
	case how != unlinked:
		return !isName(word) || groups&(lex.Hyphen|lex.Underscore|lex.Dot) == 0 && lex.Digit.At(word, len(word)-1) ||
			how == linked && lex.Digit.At(word, len(word)-2) && endsClause(text, v.End)
	}
	return len(word) >= 8 && groups&lex.Upper != 0 && groups&lex.Lower != 0 && groups&lex.Digit != 0 && groups&lex.Slash == 0 &&
		!bytes.ContainsAny(word, "()[]{}<>,:") &&
		(bytes.ContainsAny(word, "!#$%&*@^") || lex.Digit.Count(word) >= 2 && groups&lex.Dot == 0 && len(word) <= 24 && endsClause(text, v.End) && !lex.IsCamelCase(word))
}

// endsClause reports whether no English word follows an offset.
func endsClause(text []byte, at int) bool { return !lex.Letter.At(text, skipBlanks(text, at)) }

// valueBefore finds the X of "use X as the password" and "X is the admin password".
func valueBefore(text []byte, subject int) value {
	at := subject
	for range 4 {
		if size := lex.Suffix(text, at, " as ", " is ", " como ", " als ", " comme "); size > 0 {
			end := at - size
			v := candidateAt(text[:end], (lex.Graphic&^lex.Backslash).SkipBack(text, end, longestPassword))
			if word := v.Of(text); looksChosen(word) && !isName(word) && isMentionedPassword(text[:end], v, linked) {
				return v
			}
			break
		}
		if !lex.Blank.At(text, at-1) {
			break
		}
		at = lex.Letter.SkipBack(text, at-1, 16)
	}
	return value{}
}

// matchTokenMention finds the value in "the API key is X", where only a plainly random X counts.
func matchTokenMention(dst []detectors.Match, text []byte, l *label) ([]detectors.Match, int) {
	const shortest = 20
	if l.kind != token && l.kind != secret || !(lex.Blank|lex.Wide).At(text, l.End) || !hasLongWord(text, l.End, shortest) || !l.announces(text) {
		return dst, l.End
	}
	v, read := valueAfter(text, l.End, func(text []byte, v value, how link) bool {
		word := v.Of(text)
		return how != unlinked && len(word) >= shortest && lex.Digit.Any(word) && (lex.Base64 | lex.Base64URL | lex.Equals | lex.Dot).All(word) &&
			(how != linked || lex.Upper.Any(word)) && isToken(word)
	})
	if v.End == 0 {
		return dst, read - mentionReach
	}
	return append(dst, leadAt(text, l.Start, l.End, v.Span)), v.End
}

// hasLongWord is a quick test for a word of the given length within a sentence's reach. It looks at
// each stretch from its end, so that one space rules out many starts.
func hasLongWord(text []byte, at, length int) bool {
	for end := at + length; end <= min(len(text), at+mentionReach+length); {
		start := (lex.Base64 | lex.Base64URL | lex.Dot).SkipBack(text, end, length)
		if end-start == length {
			return true
		}
		end = start + length
	}
	return false
}
