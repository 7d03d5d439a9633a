package loose

import (
	"bytes"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// matchLabelled finds the value that a label is given in configuration, code, a flag or a header,
// and the token that a sentence names.
func matchLabelled(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	l := labelAt(text, at)
	if l.kind == none {
		return dst, at
	}
	start, how, assigned := separatorAfter(text, &l)
	if !assigned {
		return matchTokenMention(dst, text, &l)
	}
	if !l.announces(text) {
		return dst, at
	}
	if l.kind == header {
		start = afterScheme(text, start)
	}
	v := valueAt(text, start, stopsFor(text, &l))
	if v.writing != quoted {
		v.writing = how
		if how == bare && l.kind == password && isYAMLScalar(text, &l, v) {
			v.writing = literal
		}
	}
	if !l.kind.admits(v.Of(text), v.writing) {
		// Another label can stand inside a value, but a long one is not read again for each.
		return dst, v.End - longestPassword/2
	}
	shown := l.End
	if lex.OneOf(text, shown, "=:") {
		shown++
	}
	return append(dst, leadAt(text, l.Start, shown, v.Span)), v.End
}

// leadAt makes a match whose sample shows the text from start to shown.
func leadAt(text []byte, start, shown int, secret detectors.Span) detectors.Match {
	return detectors.Match{
		Span:    detectors.Span{Start: start, End: secret.End},
		Secret:  secret,
		Shown:   shown - start,
		Example: bytes.Contains(secret.Of(text), []byte("EXAMPLE")),
	}
}

// separatorAfter passes what joins a label to its value, and returns where the value starts.
func separatorAfter(text []byte, l *label) (start int, how writing, ok bool) {
	at := l.End
	switch c := lex.Byte(text, at); {
	case c == ' ' && lex.Is(text, lex.Base64URL.SkipBack(text, l.Start, 32), "--"):
		start = skipBlanks(text, at)
		return start, bare, !lex.Hyphen.At(text, start)
	case c == ' ' && lex.Letter.At(text, at+1):
		return afterType(text, at)
	case c == '>' && lex.Byte(text, (lex.Base64URL|lex.Dot).SkipBack(text, l.Start, 32)-1) == '<':
		return at + 1, literal, lex.Is(text, valueAt(text, at+1, "<").End, "</")
	case c == '(':
		size, _ := quoteAt(text, at+1)
		return at + 1, bare, size > 0 && lex.Prefix(text, l.Start, "set", "with") > 0
	}
	closed, _ := quoteAt(text, at)
	at += closed
	at += lex.Prefix(text, at, "]", "**")
	at = skipBlanks(text, at)
	if next, ok := afterValueKey(text, at); ok {
		return next, bare, true
	}
	size := lex.Prefix(text, at, ":=", "=>", "?=", ":**", "=", ":", "：")
	start = skipBlanks(text, at+size)
	switch {
	case size == 0 && closed > 0 && lex.Comma.At(text, at) && l.isVariable(text):
		// The default of a look-up, or the second argument of define and setenv.
		start = skipBlanks(text, at+1)
		size, _ = quoteAt(text, start)
		return start, bare, size > 0 && isArgument(text, l)
	case size == 0 || lex.OneOf(text, at+size, "=:"):
		return 0, bare, false
	case text[at] == '=' && start == l.End+1 && !isArgument(text, l):
		return start, literalOrBare(text, l), true
	case text[at] == ':' && size == 1:
		if typed, _, ok := afterType(text, at+1); ok {
			return typed, bare, true
		}
		if lex.Byte(text, at+1) == '-' && lex.Is(text, l.Start-2, "${") {
			return at + 2, literal, true
		}
	}
	if size := lineBreakAt(text, start); size > 0 {
		// A long value may go on the next line, where only its quotes tell it from the next key.
		next := skipBlanks(text, start+size)
		if v, isQuoted := quotedAt(text, next); isQuoted && !lex.OneOf(text, v.End+1, ":=") {
			start = next
		}
	}
	return start, bare, true
}

// literalOrBare tells NAME=value in an environment, a flag or a connection string from code.
func literalOrBare(text []byte, l *label) writing {
	before := (lex.Base64URL | lex.Dot).SkipBack(text, l.Start, 32)
	isProperty := startsLine(text, before) && !lex.Blank.At(text, before-1)
	if l.isVariable(text) || isProperty || lex.OneOf(text, before-1, ";?&") || lex.Is(text, before, "--") {
		return literal
	}
	return bare
}

// isArgument reports whether a label is the first thing inside a call's brackets.
func isArgument(text []byte, l *label) bool {
	return lex.Byte(text, (lex.Word|lex.Quote|lex.Backslash).SkipBack(text, l.Start, 48)-1) == '('
}

// afterType passes a declaration's type and its equals sign, as in "key: str = " or "key string = ".
func afterType(text []byte, at int) (start int, how writing, ok bool) {
	at = skipBlanks(text, at)
	size := lex.Prefix(text, at, "string", "str", "&str")
	at = skipBlanks(text, at+size)
	return skipBlanks(text, at+1), bare, size > 0 && lex.Equals.At(text, at)
}

// afterValueKey passes from a label that is itself a value to the key "value" after it, as in
// the environment of a container or the settings of an XML file.
func afterValueKey(text []byte, at int) (int, bool) {
	at = skipBlanks(text, lex.Comma.SkipUpTo(text, at, 1))
	at = skipBlanks(text, at+lineBreakAt(text, at))
	opening, _ := quoteAt(text, at)
	if !lex.IsFold(text, at+opening, "value") {
		return 0, false
	}
	at = skipBlanks(text, at+opening+len("value")+opening)
	return skipBlanks(text, at+1), lex.OneOf(text, at, ":=")
}

// afterScheme passes the scheme of an Authorization header, and the quotation mark before it.
func afterScheme(text []byte, at int) int {
	opening, _ := quoteAt(text, at)
	if size := lex.Prefix(text, at+opening, "bearer ", "basic ", "token ", "apikey ", "api-key ", "bot ", "key ", "ssws "); size > 0 {
		return skipBlanks(text, at+opening+size)
	}
	return at
}

// stopsFor returns what ends an unquoted value besides white space.
func stopsFor(text []byte, l *label) string {
	before := (lex.Base64URL | lex.Dot).SkipBack(text, l.Start, 32)
	switch {
	case lex.OneOf(text, before-1, "?&"):
		return "&#;'"
	case l.kind == token || l.kind == header:
		return "&;,'"
	}
	return ";"
}

// isYAMLScalar reports whether a bare value is the rest of a line that starts with its key, and not
// the name of a type or a variable.
func isYAMLScalar(text []byte, l *label, v value) bool {
	word := v.Of(text)
	return lex.Byte(text, l.End) == ':' && !lex.Upper.At(text, l.Start) && startsLine(text, l.Start) && endsLine(text, v.End) &&
		len(word) >= 6 && (lex.Lower | lex.Digit | lex.Hyphen).All(word) && !isTerm(word)
}

func matchBearer(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	shown := at + len("bearer ")
	v := valueAt(text, skipBlanks(text, shown), "&;,'")
	if v.End-v.Start >= 16 && isToken(v.Of(text)) {
		dst = append(dst, leadAt(text, at, shown, v.Span))
	}
	return dst, v.End - len("bearer ")
}

// matchCookie finds a session among the cookies of a header.
func matchCookie(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	next := skipBlanks(text, at+len("okie:"))
	for lex.Suffix(text, at, "co") > 0 {
		name := detectors.Span{Start: next, End: (lex.Base64URL | lex.Dot).SkipUpTo(text, next, 32)}
		if !lex.Equals.At(text, name.End) {
			break
		}
		v := valueAt(text, name.End+1, ";'")
		if lex.ContainsFold(name.Of(text), "sess", "sid") && isToken(v.Of(text)) {
			dst = append(dst, leadAt(text, v.Start, v.Start, v.Span))
		}
		if next = v.End; !lex.Is(text, next, "; ") {
			break
		}
		next += len("; ")
	}
	return dst, next
}

// matchIdentifiedBy finds the password in SQL's IDENTIFIED [WITH plugin] BY 'password'.
func matchIdentifiedBy(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	shown := at - 1
	if plugin := lex.Word.SkipBack(text, shown, 40); lex.Suffix(text, plugin, " with ") > 0 {
		shown = plugin - len(" with ")
	}
	size := lex.Suffix(text, shown, "identified")
	// English has the same two words, so in lower case only the statement tells them apart.
	if size == 0 || !lex.Upper.At(text, at) && !lex.ContainsFold(text[max(0, at-120):at], "create user", "alter user", "grant ") {
		return dst, at
	}
	v := valueAt(text, at+len("by "), ";")
	if isPassword(v.Of(text), v.writing) {
		dst = append(dst, leadAt(text, shown-size, shown, v.Span))
	}
	return dst, v.End
}
