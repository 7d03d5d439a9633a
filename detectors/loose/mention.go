package loose

import (
	"bytes"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// matchPasswordMention finds the password that a sentence gives.
func matchPasswordMention(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	s, word := subjectAt(text, at)
	if s == nil || s.english && !isInSentence(text, word) {
		return dst, at
	}
	// A comma lists parameters more often than it sets off a password.
	listed := s.english && lex.Comma.At(text, word.End)
	verbs := links
	if s.english {
		verbs = englishLinks
	}
	v := valueAfter(text, word, verbs, func(v value, how link) bool {
		switch {
		case listed, s.kind == secret:
			return isMentionedPassword(text, v, distant)
		case s.kind == shortPassword:
			return how >= adjacent && looksChosen(v.Of(text)) && isAmidText(text, at) && isMentionedPassword(text, v, how)
		}
		return isMentionedPassword(text, v, how) || s.english && how == stated && isPlainPassword(text, v)
	})
	if v.End > 0 {
		return append(dst, leadAt(text, word.Start, word.End, v.Span)), v.End
	}
	if v := valueBefore(text, word.Start); v.End > 0 && s.kind == none {
		dst = append(dst, leadAt(text, v.Start, v.Start, v.Span))
	}
	return dst, at
}

// isInSentence tells the word from the key of the same name, which is left to the assignment rule.
func isInSentence(text []byte, word detectors.Span) bool {
	endsName := (lex.Word|lex.Dot|lex.Slash).At(text, word.Start-1) && !lex.EndsEscape(text, word.Start)
	if endsName || lex.Graphic.At(text, word.End) && !continuesSentence(text, word.End) {
		return false
	}
	next := skipBlanks(text, word.End)
	isKey := lex.Equals.At(text, next) || lex.Byte(text, next) == ':' && !lex.Letter.At(text, word.Start-2)
	return !isKey && !lex.Is(text, (lex.Letter|lex.Hyphen).SkipBack(text, word.Start, 32), "--")
}

// continuesSentence reports whether the punctuation after a word is that of prose or Markdown.
func continuesSentence(text []byte, at int) bool {
	return lex.OneOf(text, at, ":*`") || lex.Prefix(text, at, "'s ", ", ") > 0 || lex.Dot.At(text, at) && !lex.Graphic.At(text, at+1) ||
		lex.Is(text, at, `\t`) || lex.Is(text, at, `."`) || endsJSONString(text, at)
}

// isMentionedPassword asks more of a candidate the less the sentence says that it is the password.
func isMentionedPassword(text []byte, v value, how link) bool {
	word := v.Of(text)
	groups := lex.Groups(word)
	isMarked := v.writing == quoted && text[v.Start-1] != '`'
	if len(word) < shortestPassword || groups&lex.Alnum == 0 || !isMarked && lex.Letter.All(word) && (how < linked || lex.Upper.Count(word) < 3) {
		return false
	}
	switch {
	case lex.Digit.All(word):
		isYear := len(word) == 4 && lex.Prefix(word, 0, "19", "20") > 0
		return how >= linked && (how == stated || len(word) >= 6) && !isYear && !unitAt(text, v.End)
	case lex.OneOf(word, 0, "-%/."), lex.Equals.Any(bytes.TrimRight(word, "=")): // A flag, a format, a path or a setting.
		return false
	case isTerm(word), isStandIn(word), v.writing != quoted && isCode(word):
		return false
	case lex.ContainsFold(word, "&quot", "&#", "&lt", "&gt", "&amp", "%0a", "%%"):
		return false // Markup of a page or a message.
	case groups&lex.Blank != 0:
		return isMarked && how >= linked && isPassphrase(word)
	case !looksChosen(word):
		isPhrase := lex.Hyphen.Count(word) >= 2 && len(word) >= 18 && lex.IsJoinedWords(word) && endsClause(text, v.End)
		isHumped := lex.Letter.All(word) && lex.Upper.Has(word[0]) && lex.IsCamelCase(word) && endsClause(text, v.End)
		return groups&lex.Wide == 0 && !namesCredential(word) &&
			(isMarked && how >= adjacent || how == stated && (isPhrase || isHumped) || how >= linked && (isScrambled(word) || isToken(word)))
	case !isMarked && (isCode(word) || lex.Underscore.Any(word) && namesCredential(word) && isName(word)):
		return false
	case how == stated || how >= adjacent && isMarked:
		return true
	case how >= adjacent:
		return !isName(word) || groups&(lex.Hyphen|lex.Underscore|lex.Dot) == 0 && lex.Digit.At(word, len(word)-1) ||
			how == linked && lex.Digit.At(word, len(word)-2) && endsClause(text, v.End)
	}
	isMixed := len(word) >= 8 && groups&lex.Upper != 0 && groups&lex.Lower != 0 && groups&lex.Digit != 0 &&
		!bytes.ContainsAny(word, "/()[]{}<>,:")
	endsNearby := how == near && endsClause(text, v.End) && len(word) <= 24
	return isMixed && (bytes.ContainsAny(word, "!#$%&*@^") ||
		endsNearby && lex.Digit.Count(word) >= 2 && groups&lex.Dot == 0 && !lex.IsCamelCase(word))
}

// isPlainPassword reports whether the word that ends "the password is …" is no adjective or participle.
func isPlainPassword(text []byte, v value) bool {
	const predicates lex.Words = " strong simple complex unique elsewhere plaintext cleartext random public shorter longer weaker" +
		" stronger better enough secure insecure unsafe correct always really itself theirs lowercase uppercase reset" +
		" nowhere somewhere inside outside needed unused either neither rather bogus stale short clear known given "
	word := v.Of(text)
	endsSentence := v.End == len(text) || sentenceEndAt(text, v.End) || endsJSONString(text, lex.Dot.SkipUpTo(text, v.End, 1))
	return len(word) >= 6 && lex.Lower.All(word) && endsSentence && !lex.Break.At(text, v.End) && lex.Is(text, v.Start-4, " is ") &&
		lex.Suffix(word, len(word), "ed", "ing", "ly", "ble", "al", "ive", "ant", "ent", "ic", "ous", "ary", "ory", "ful", "less",
			"en", "wn", "ate", "ete", "ect", "id", "ile", "ty") == 0 && !predicates.Has(word) && !isStandIn(word)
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

// matchTokenMention finds the value in "the API key is X".
func matchTokenMention(dst []detectors.Match, text []byte, l *label) ([]detectors.Match, int) {
	isSubject := (l.kind == token || l.kind == secret) && (lex.Blank|lex.Wide).At(text, l.End)
	if !isSubject || !hasLongWord(text, l.End, shortestMentionedToken) || !l.announces(text) {
		return dst, l.End
	}
	return appendTokenAfter(dst, text, l.Span)
}

// matchForeignToken does the same for the words of languages that do not borrow the English ones.
func matchForeignToken(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	s, word := subjectAt(text, at)
	if s == nil || !hasLongWord(text, word.End, shortestMentionedToken) {
		return dst, at
	}
	return appendTokenAfter(dst, text, word)
}

const shortestMentionedToken = 20

// appendTokenAfter adds the token that a sentence gives its subject. Only a plainly random one counts.
func appendTokenAfter(dst []detectors.Match, text []byte, subject detectors.Span) ([]detectors.Match, int) {
	v := valueAfter(text, subject, links, func(v value, how link) bool {
		word := v.Of(text)
		return how >= adjacent && len(word) >= shortestMentionedToken && (lex.Base64 | lex.Base64URL | lex.Equals | lex.Dot).All(word) &&
			(how != linked || lex.Upper.Any(word)) && isToken(word)
	})
	if v.End == 0 {
		return dst, subject.End
	}
	return append(dst, leadAt(text, subject.Start, subject.End, v.Span)), v.End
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
