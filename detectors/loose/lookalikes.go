package loose

import (
	"bytes"
	"unicode/utf8"

	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// stopWords are values that are no credential. They are compared with the whole value.
const stopWords lex.Words = " true false null none nil undefined empty blank unset required optional default unknown" +
	" string number boolean bool text varchar bytes char object integer secretstr hashed encrypted enabled disabled" +
	" changeme change-me change_me changeit example sample dummy fake test placeholder todo fixme tbd" +
	" omitted invalid incorrect wrong missing expired valid input prompt include omit same-origin inherit" +
	" hidden visible field value type name user username login email auto always never ignore some this that" +
	" senha contraseña contrasena passwort kennwort wachtwoord пароль whatever anything something foobar" +
	" compat files "

// standInWords make up placeholders and the names of variables. A value of nothing else is one.
const standInWords lex.Words = " your my the a an some this here goes insert enter put replace with me change to be set new old" +
	" current real actual own user admin db database root api app access auth client private public service account" +
	" password passwd pass pwd secret key token value string example sample test dummy fake placeholder foo bar baz" +
	" xxx xxxx id name field env var strong secure random long in production please or for of not is no "

// isStandIn reports whether a value is something written in a credential's place.
func isStandIn(v []byte) bool {
	return lex.IsTemplate(v) || stopWords.Has(v) || isShortened(v) || isLocation(v) || isMadeOf(v, standInWords) ||
		lex.ContainsFold(v, "${", "{{", "[[secret:", "[[pii:", `\u`, `\x`, "<your", "_here", "-here") ||
		lex.Prefix(v, 0, "your_", "your-", "<", "!ref", "!vault", "enc[", "enc(", "$2a$", "$2b$", "$2y$", "$argon", "$6$", "$5$", "$1$", "$y$",
			"$pbkdf", "$scrypt", "pbkdf2", "scram-sha", "{ssha", "sha256:", "sha256-", "sha512-", "sha384-") > 0
}

// isShortened reports whether part of a value is elided or masked.
func isShortened(v []byte) bool { return lex.ContainsFold(v, "...", "…", "***", "xxxxx", "•") }

// isLocation reports whether a value says where a credential is kept.
func isLocation(v []byte) bool {
	if bytes.Contains(v, []byte("://")) || lex.Prefix(v, 0, "./", "../", "~/", "arn:", "vault:", "env:", "file:", "ssm:", `c:\`) > 0 {
		return true
	}
	const endings lex.Words = " pem key crt txt md json yaml yml env kdbx go py js ts html php conf com org net io internal local "
	// Random text can have slashes and endings too, but has many more capitals than a path.
	if !(lex.Base64URL | lex.Slash | lex.Dot).All(v) || lex.Upper.Count(v)*6 >= len(v) {
		return false
	}
	dot := bytes.LastIndexByte(v, '.')
	return dot > 0 && endings.Has(v[dot+1:]) || lex.Slash.Any(v) &&
		(v[0] == '/' || !lex.Upper.Any(v) && lex.Slash.Count(v) >= 2 || lex.Digit.Count(v)*5 < len(v) && lex.IsPronounceable(v))
}

// isMadeOf reports whether a value is only words of the list, joined in any style.
func isMadeOf(v []byte, words lex.Words) bool {
	for at := 0; at < len(v); {
		end := lex.WordEnd(v, at)
		switch {
		case end > at && !words.Has(v[at:end]):
			return false
		case end == at && !(lex.Underscore | lex.Hyphen | lex.Dot | lex.Blank).Has(v[at]):
			return false
		}
		at = max(end, at+1)
	}
	return true
}

// isName reports whether a value reads as an identifier, such as that of a variable or a resource.
func isName(v []byte) bool {
	return lex.IsCamelCase(v) && !lex.Digit.At(v, len(v)-3) || lex.IsJoinedWords(v) && (!lex.Digit.Any(v) || !lex.Upper.Any(v) || !lex.Lower.Any(v))
}

// isCode reports whether an unquoted value is an expression: a call, an index, a member or a pointer.
func isCode(v []byte) bool {
	start := 0
	for lex.OneOf(v, start, "&*!@:([{-+$") {
		start++
	}
	end := (lex.Word | lex.Dot).Skip(v, start)
	name := v[start:end]
	switch {
	case len(name) == 0:
		return !lex.Alnum.Any(v) || lex.OneOf(v, 0, "([{")
	case lex.OneOf(v, end, "([{<") || lex.Prefix(v, end, "->", "::", "?.", "!.", "!(", "||", "??") > 0:
		// A password can hold a bracket too, but has digits before it or goes on after it.
		isWhole := lex.OneOf(v, len(v)-1, "([{<)]}>") || !lex.Digit.Any(v) || bytes.ContainsAny(v, ".,")
		return isWhole && (!lex.Digit.Any(name) || (lex.Dot | lex.Underscore).Any(name) || lex.IsCamelCase(name) || isTerm(name))
	case lex.Digit.At(name, 0):
		return v[0] == '['
	case end == len(v) || end == len(v)-1 && lex.OneOf(v, end, "!?"):
		isMember := lex.Dot.Any(name) && (!lex.Digit.Any(name) || lex.IsJoinedWords(name) && !lex.Digit.At(name, len(name)-2))
		isPointer := start > 0 && (!lex.Digit.Any(name) || isTerm(name))
		return isMember || isPointer
	}
	return lex.OneOf(v, end, ",)]}=") && !lex.Digit.Any(name) && !lex.Equals.All(v[end:])
}

func isEmail(v []byte) bool {
	at, dot := bytes.LastIndexByte(v, '@'), bytes.LastIndexByte(v, '.')
	return at > 0 && dot > at+1 && len(v)-dot > 2 && lex.Letter.All(v[dot+1:])
}

// isTerm reports whether a value is one of the words with digits that talk about passwords has:
// an algorithm, a product, a version, a quantity, a date or a ticket.
func isTerm(v []byte) bool {
	const stems lex.Words = " sha md argon pbkdf aes rsa des rc utf base hmac hs rs es ed x pkcs tls tlsv ssl sslv wpa oauth fido" +
		" rfc iso nist cve soc ipv http ntlmv snmpv ldapv v win windows python go java node auth scram blake chacha" +
		" rot crc int uint float char varchar latin ec s k log sp fips bcrypt scrypt u ucs caching" +
		" office microsoft yubikey ubuntu debian rhel keycloak gpt "
	const units lex.Words = " password fa char chars character characters digit digits bit bits byte bytes day days hour hours" +
		" min minute minutes month months year years factor step st nd rd th h d am pm stellig stellige zeichen "
	stem, number := lex.Letter.Skip(v, 0), lex.Digit.Skip(v, 0)
	plain := (lex.Base64URL | lex.Dot | lex.Slash).All(v)
	switch {
	case isEmail(v) || !lex.Letter.Any(v) && utf8.RuneCount(v) == len(v):
		return true
	case number > 0:
		rest := bytes.TrimLeft(v[number:], "-+")
		isDate := number == 4 && lex.Hyphen.At(v, 4) && lex.Hyphen.At(v, 7)
		return isDate || !lex.Letter.Any(v) || units.Has(rest[:lex.Letter.Skip(rest, 0)]) && lex.Digit.Count(rest) <= 1
	case !plain:
		return lex.IsFold(v, 0, "pkcs#")
	case stems.Has(v[:stem]) && (stem > 2 || len(v) <= stem+8 && !lex.Upper.Any(v[stem:])):
		return true
	}
	return lex.Upper.All(v[:stem]) && stem <= 5 && lex.Hyphen.At(v, stem) && lex.Digit.All(v[stem+1:])
}
