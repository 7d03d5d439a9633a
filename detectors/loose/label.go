package loose

import (
	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// kind says what a label announces, and so what its value has to look like.
type kind uint8

const (
	none kind = iota
	// password is chosen by a person, and may be short or a word.
	password
	// shortPassword is a password under a label that also has other meanings, such as "pass".
	shortPassword
	// secret is either a password or a token.
	secret
	// token is made by a machine.
	token
	// header is an HTTP header's value, with a scheme before the token.
	header
)

// label is a name that announces a credential.
type label struct {
	// Span covers the name as far as a sample may show it, and keyword its deciding word.
	detectors.Span
	keyword detectors.Span
	kind    kind
}

func labelAnchors() []string {
	return []string{"pass", "pw", "secr", "toke", "key", "cred", "auth"}
}

// Words that turn a keyword into something public, or into a credential.
const (
	keyQualifiers lex.Words = " api secret access private auth signing sign encryption encrypt master license licence app" +
		" application client account subscription service admin shared consumer deploy webhook hmac jwt role write" +
		" server developer integration functions storage aes preshared "
	publicQualifiers lex.Words = " public pub publishable primary foreign cache sort partition idempotency site page next" +
		" previous prev continuation pagination sync cancel cancellation pad eos bos unk resume csrf xsrf anon routing" +
		" object row lock dedup group unique index hash hashed encrypted max min num has is use show no change lookup" +
		" property config context field header column map tag i18n translation message state query compile host gpg" +
		" request starting forward backward creation "
	// nameEndings may follow the keyword: they name an environment or a form, not another thing.
	nameEndings lex.Words = " prod production dev development stage staging test live local old new admin backup" +
		" value base base64 b64 hex raw plain plaintext string str confirmation confirm primary secondary "
)

// labelAt reads the label whose anchor stands at an offset.
func labelAt(text []byte, at int) (l label) {
	l.keyword = detectors.Span{Start: at, End: lex.WordEnd(text, at)}
	if l.kind = keywordKind(text, l.keyword); l.kind == none {
		return l
	}
	l.End = l.keyword.End
	for endings := 0; ; endings++ {
		l.End = lex.Digit.SkipUpTo(text, l.End, 4)
		start := (lex.Underscore | lex.Hyphen).SkipUpTo(text, l.End, 1)
		if !lex.Alnum.At(text, start) {
			break
		}
		l.End = lex.WordEnd(text, start)
		if endings == 2 || l.End > start && !nameEndings.Has(text[start:l.End]) {
			return label{}
		}
	}
	if l.Start = at; (lex.Word | lex.Hyphen).At(text, at-1) {
		l.Start = nameStart(text, at)
	}
	return l
}

func keywordKind(text []byte, keyword detectors.Span) kind {
	var lower [len("authorization")]byte
	size := keyword.End - keyword.Start
	if size > len(lower) {
		return none
	}
	for i, c := range keyword.Of(text) {
		lower[i] = c | 0x20
	}
	switch string(lower[:size]) {
	case "key", "token":
		return token
	case "password", "passwd", "passphrase", "passcode", "passwort":
		return password
	case "pass", "pwd", "pw":
		return shortPassword
	case "secret", "credential", "credentials", "creds":
		return secret
	case "authorization", "auth":
		return header
	}
	return none
}

// announces reports whether the words before the keyword leave it a credential's name.
// It is the dearer half of reading a label, so it waits until a value is in sight.
func (l *label) announces(text []byte) bool {
	before, fused := qualifier(text, l.keyword.Start)
	switch {
	case l.End-l.Start <= len("pwd") && !isAmidText(text, l.keyword.Start):
		return false
	case l.kind == shortPassword && lex.Words(" boarding first second third final single last next test day season ").Has(before):
		return false
	case l.kind == shortPassword && fused:
		return lex.Words(" db pg user admin root smtp ssh ").Has(before) // Not bypass or compass.
	case lex.Is(text, l.Start, "PASS:"):
		return false // A test's result.
	case lex.Byte(text, l.Start-1) == ':' && lex.Byte(text, l.End) == ':' && lex.Alnum.At(text, l.Start-2) && l.kind != password:
		return false // One part of a resource's name.
	case l.kind == header:
		return !fused
	case publicQualifiers.Has(before) && !lex.Blank.At(text, l.keyword.Start-1):
		return false
	case l.keyword.End-l.keyword.Start != len("key") || l.kind != token:
		return true
	case keyQualifiers.Has(before), lex.Suffix(text, l.keyword.Start, "api", "access", "secret") > 0:
		return true
	}
	// Most keys open maps, not doors, except in a URL's query and an environment.
	return !fused && (lex.OneOf(text, l.keyword.Start-1, "?&") || l.isVariable(text) && len(before) > 0)
}

// isVariable reports whether the label is written as environment variables are.
func (l *label) isVariable(text []byte) bool { return !lex.Lower.Any(l.Of(text)) }

// qualifier returns the word before a keyword, and whether nothing marks the seam between them.
func qualifier(text []byte, at int) (word []byte, fused bool) {
	end := at
	switch {
	case lex.EndsEscape(text, at):
		return nil, false
	case (lex.Underscore | lex.Hyphen | lex.Dot | lex.Blank).At(text, at-1):
		end--
	default:
		fused = lex.Letter.At(text, at-1) && (lex.Lower.At(text, at) || lex.Upper.At(text, at-1) && lex.Upper.At(text, at+1))
	}
	start := lex.Lower.SkipBack(text, end, 24)
	if start < end {
		start = lex.Upper.SkipBack(text, start, 1)
	} else {
		start = lex.Upper.SkipBack(text, end, 24)
	}
	if start < end && lex.Backslash.At(text, start-1) {
		start++
	}
	return text[start:end], fused
}

// nameStart goes back from a keyword over the words of its name. It stops before anything that is
// not plainly a word, since the name is shown.
func nameStart(text []byte, at int) int {
	const mostWords, longestWord = 4, 14
	for range mostWords {
		word, _ := qualifier(text, at)
		end := at
		if !lex.Letter.At(text, at-1) {
			end--
		}
		start := end - len(word)
		if len(word) < 2 || len(word) > longestWord || (lex.Blank|lex.Dot).At(text, at-1) || lex.Digit.At(text, start-1) {
			break
		}
		at = start
	}
	return at
}

// IsLabel reports whether the name of a key or column announces a credential.
func IsLabel(name []byte) bool { return labelOf(name).kind != none }

// labelOf returns the label that a name ends in.
func labelOf(name []byte) label {
	const longestEnding = 32
	for at := len(name) - 2; at >= max(0, len(name)-longestEnding); at-- {
		switch string([]byte{name[at] | 0x20, name[at+1] | 0x20}) {
		case "pa", "pw", "se", "to", "ke", "cr", "au": // The starts of the anchors.
		default:
			continue
		}
		if l := labelAt(name, at); l.kind != none && l.End == len(name) && l.announces(name) {
			return l
		}
	}
	if size := foreignPasswordSuffix(name); size > 0 {
		return label{Span: detectors.Span{Start: len(name) - size, End: len(name)}, kind: password}
	}
	return label{}
}

// Assigned judges the value of a key or column, once a reader has parted the two.
// The match lies in the value.
func Assigned(name, value []byte) (detectors.Match, bool) {
	if len(value) < shortestPassword || len(value) > longestValue {
		return detectors.Match{}, false
	}
	l := labelOf(name)
	if l.kind == none {
		return detectors.Match{}, false
	}
	span := detectors.Span{End: len(value)}
	if l.kind == header {
		span.Start = afterScheme(value, 0)
	}
	if !l.kind.admits(span.Of(value), quoted) {
		return detectors.Match{}, false
	}
	m := leadAt(value, 0, 0, span)
	m.Label = string(l.Of(name)) + "="
	return m, true
}
