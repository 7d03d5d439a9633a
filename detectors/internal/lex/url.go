package lex

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// URL holds the offsets at which the parts of a URL with a password start.
type URL struct {
	Scheme, User, Password, Host, End int
}

// ReadURL reads the credentials of the URL whose "://" stands at an offset. A password stops at
// a slash, as the standard has it, unless slashes is set. It returns false if there is no real
// password, and then End is how far it read.
func ReadURL(text []byte, at int, slashes bool) (URL, bool) {
	u := URL{User: at + Prefix(text, at, "://", `:\/\/`, ":/")}
	colon, ok := userEnd(text, u.User)
	if u.End = colon; !ok || u.User == at {
		return u, false
	}
	u.Password = colon + 1
	if isPort(text, u.User, u.Password) {
		return u, false
	}
	for u.End = u.Password; u.End < len(text); {
		size := passwordChar(text, u.End, slashes && u.Host == 0)
		if size == 0 || u.Host > 0 && (size > 1 || OneOf(text, u.End, ",;'()|<>?")) {
			break
		}
		// The last at-sign counts, since people do not escape those in their passwords.
		if u.End += size; text[u.End-1] == '@' && u.End > u.Password+1 {
			u.Host = u.End
		}
	}
	if u.Host == 0 || !startsHost(text, u.Host) || isStandIn(text[u.Password:u.Host-1]) {
		return u, false
	}
	u.Scheme, u.End = schemeStart(text, at), hostEnd(text, u.Host)
	return u, true
}

// userEnd returns the offset of the colon after a user's name, which may be a template.
func userEnd(text []byte, at int) (int, bool) {
	for at = (Base64URL | Dot).Skip(text, at); at < len(text); {
		switch c := text[at]; {
		case c == ':':
			return at, true
		case c == '/':
			return at, false
		case c == '{' || c == '[' || c == '(' && Byte(text, at-1) == '$':
			slot := text[at:min(len(text), at+64)]
			length := bytes.IndexAny(slot, "}])/\"\n")
			if length < 0 || !OneOf(slot, length, "}])") {
				return at, false
			}
			at += length + 1
		case c == ',' && Equals.At(text, Letter.SkipUpTo(text, at+1, 3)):
			at++ // A directory's name for a user.
		case OneOf(text, at, "?#,&|()'"):
			return at, false
		default:
			// Scripts without spaces run straight on after a host, so only alphabets count here.
			const longestAlphabetic = 2
			size := passwordChar(text, at, false)
			if size == 0 || size > longestAlphabetic {
				return at, false
			}
			at += size
		}
	}
	return at, false
}

// passwordChar returns the size of the character at an offset, or 0 if it ends the URL's credentials.
func passwordChar(text []byte, at int, slashes bool) int {
	switch c := text[at]; {
	case c == '/' && slashes && Byte(text, at-1) != ':':
		return 1
	case c == '/' || c == '"' || c == '`' || c <= ' ':
		return 0
	case c == '\\' && OneOf(text, at+1, `nrt"/`):
		return 0
	case c < utf8.RuneSelf:
		return 1
	}
	if r, size := utf8.DecodeRune(text[at:]); unicode.IsLetter(r) || unicode.Is(unicode.Sc, r) || r == '§' {
		return size
	}
	return 0
}

// isPort reports whether what looks like user:password is a host and its port, with an e-mail
// address further on.
func isPort(text []byte, user, password int) bool {
	end := Digit.SkipUpTo(text, password, 5)
	if end-password < 2 || Alnum.At(text, end) || Byte(text, end) == '@' {
		return false
	}
	host := text[user : password-1]
	isHost := Dot.Any(host) && !bytes.Contains(host, []byte("@")) || string(host) == "localhost"
	isParameter := Byte(text, end) == '&' && Equals.At(text, Word.SkipUpTo(text, end+1, 32))
	return OneOf(text, end, ",;|)]>'?<(") || Wide.At(text, end) || isParameter || isHost && OneOf(text, end, "#&*:.")
}

func startsHost(text []byte, at int) bool {
	if Prefix(text, at, "sha256:", "sha512:") > 0 {
		return false // An image's tag and digest.
	}
	return (Word|Wide|Percent|Slash|Backslash).At(text, at) || OneOf(text, at, "[${<")
}

// isStandIn reports whether a URL's password is none: a template, a piece of code, or the fixed
// word that goes with a token in the user's place.
func isStandIn(password []byte) bool {
	isName := (Upper|Underscore).All(password) && Underscore.Any(password) || Prefix(password, 0, "your_", "your-") > 0
	return IsTemplate(password) || string(password) == "x-oauth-basic" || Prefix(password, 0, "'+", "'.", "(.", "([", "(?") > 0 ||
		isName && ContainsFold(password, "pass", "pwd", "secret", "token", "key") ||
		bytes.HasSuffix(password, []byte("***")) || bytes.HasSuffix(password, []byte("…"))
}

// schemeStart goes back over one case only, so that a word before the scheme is not shown with it.
func schemeStart(text []byte, end int) int {
	const longest = 24
	start := (Lower | Digit | Plus).SkipBack(text, end, longest)
	if !Lower.Any(text[start:end]) {
		start = (Upper | Digit | Plus).SkipBack(text, end, longest)
	}
	for at := start; at < end; at++ {
		if Letter.At(text, at) && (EndsEscape(text, at) || at == start && !Alnum.At(text, at-1) && !Backslash.At(text, at-1)) {
			return at
		}
	}
	return end
}

func hostEnd(text []byte, at int) int {
	const longest = 255
	if Byte(text, at) == '[' {
		if length := bytes.IndexByte(text[at:min(len(text), at+longest)], ']'); length > 0 {
			at += length + 1
		}
	}
	at = Dot.SkipBack(text, (Base64URL|Dot).SkipUpTo(text, at, longest), longest)
	if Byte(text, at) == ':' && Digit.At(text, at+1) {
		return Digit.SkipUpTo(text, at+1, 5)
	}
	return at
}
