package loose

import (
	"bytes"
	"slices"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/internal/lex"
)

// commandFlag is a short option that takes a password in some commands.
type commandFlag struct {
	flag     string
	commands []string
	// withUser marks a value of the form user:password, and attached one with no space before it.
	withUser, attached bool
}

var commandFlags = [...]commandFlag{
	{flag: " -p", commands: []string{"mysql", "mariadb"}, attached: true},
	{flag: " -p", commands: []string{"sshpass", " login ", "mongo", "twine ", "sqlcmd "}},
	{flag: " -P", commands: []string{"sqlcmd ", "mosquitto_"}},
	{flag: " -a", commands: []string{"redis-cli "}},
	{flag: " -u", commands: []string{"curl "}, withUser: true},
	{flag: " --user", commands: []string{"curl "}, withUser: true},
}

func flagAnchors() (anchors []string) {
	for _, f := range commandFlags {
		anchors = append(anchors, f.flag)
	}
	return anchors
}

func matchCommandFlag(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	const reach = 160
	for i := range commandFlags {
		f := &commandFlags[i]
		end := at + len(f.flag)
		if !lex.Is(text, at, f.flag) || lex.Blank.At(text, end) == f.attached {
			continue
		}
		line := text[max(0, at-reach) : at+1]
		if previous := bytes.LastIndexByte(line, '\n'); previous > 0 && line[previous-1] != '\\' && !lex.Is(line, previous-2, "\\\r") {
			line = line[previous:]
		}
		if !slices.ContainsFunc(f.commands, func(command string) bool { return bytes.Contains(line, []byte(command)) }) {
			continue
		}
		v := valueAt(text, skipBlanks(text, end), ";")
		if f.withUser {
			v.Start += len(v.Of(text)) - len(afterColon(v.Of(text)))
		}
		// The same flag sets a port in other commands on the line.
		if password := v.Of(text); lex.Letter.Any(password) && !lex.Hyphen.At(password, 0) && isPassword(password, max(v.writing, literal)) {
			return append(dst, leadAt(text, at+1, end, v.Span)), v.End
		}
	}
	return dst, at
}

func afterColon(v []byte) []byte {
	_, after, _ := bytes.Cut(v, []byte(":"))
	return after
}

// matchURLWithSlashes finds a connection string whose password has a slash that should have been escaped.
func matchURLWithSlashes(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	if lex.Suffix(text, at, "sql", "postgres", "redis", "rediss", "mongodb", "+srv", "amqp", "amqps", "mariadb", "smtp", "smtps") == 0 {
		return dst, at
	}
	u, ok := lex.ReadURL(text, at, true)
	if !ok {
		return dst, at
	}
	password := detectors.Span{Start: u.Password, End: u.Host - 1}
	v := password.Of(text)
	if lex.Slash.Any(v) && !lex.Slash.At(v, lex.Digit.Skip(v, 0)) && lex.Digit.Any(v) {
		dst = append(dst, leadAt(text, u.Scheme, u.User, password))
	}
	return dst, u.Host
}

// matchGoDSN finds the password in user:password@tcp(host), which has no scheme.
func matchGoDSN(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	start := (lex.Graphic &^ lex.Quote).SkipBack(text, at, longestPassword)
	if v := afterColon(text[start:at]); isPassword(v, quoted) {
		secret := detectors.Span{Start: at - len(v), End: at}
		dst = append(dst, leadAt(text, secret.Start, secret.Start, secret))
	}
	return dst, at
}

// matchAWSSecretAfterID finds the secret key that follows its id, as in the file that AWS hands out.
func matchAWSSecretAfterID(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	const idSize, secretSize, reach = 20, 40, 80
	end := (lex.Upper | lex.Digit).SkipUpTo(text, at, idSize+1)
	if end-at != idSize || lex.Alnum.At(text, end) || !lex.StartsWord(text, at) {
		return dst, at
	}
	for start := end + 1; start < min(len(text), end+reach); start++ {
		if lex.Backslash.At(text, start-1) {
			continue
		}
		word := detectors.Span{Start: start, End: lex.Base64.SkipUpTo(text, start, reach)}
		if v := word.Of(text); len(v) == secretSize && lex.Upper.Any(v) && lex.Lower.Any(v) && lex.StartsWord(text, start) && isToken(v) {
			return append(dst, leadAt(text, start, start, word)), word.End
		}
		start = word.End
	}
	return dst, at
}
