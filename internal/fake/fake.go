// Package fake fills templates with random credential-shaped values, so that tests, the demo and
// the benchmarks store no token.
//
// A template's parts stand between guillemets and nest. «A36» is 36 letters and digits; the other
// alphabets are U (A-Z and 2-7), H (hex), D (digits), B (base64url), L (lower case and digits)
// and X (upper-case hex). «JWT» is a token, «PEM» a key's body and «KEY» the words that label a
// private key. «:» is the colon before a URL's password.
// «b64:…», «pct:…» and «wide:…» encode their text. Other guillemets stay.
package fake

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
)

const (
	digits = "0123456789"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var alphabets = map[byte]string{
	'A': lower + upper + digits,
	'B': lower + upper + digits + "-_",
	'D': digits,
	'H': digits + "abcdef",
	'L': lower + digits,
	'U': upper + "234567",
	'X': digits + "ABCDEF",
}

// Source expands templates, the same way for the same seed. It is not safe for concurrent use.
type Source struct {
	random *rand.Rand
	drawn  []string
}

// New returns a source for the seed.
func New(seed uint64) *Source { return &Source{random: rand.New(rand.NewPCG(seed, 0))} }

// Expand fills every part of the template.
func (s *Source) Expand(template string) string {
	var open []int
	var out []byte
	for len(template) > 0 {
		switch {
		case strings.HasPrefix(template, "«"):
			open = append(open, len(out))
		case strings.HasPrefix(template, "»") && len(open) > 0:
			start := open[len(open)-1]
			open = open[:len(open)-1]
			if value, ok := s.part(string(out[start+len("«"):])); ok {
				out, template = append(out[:start], value...), template[len("»"):]
				continue
			}
		}
		out, template = append(out, template[0]), template[1:]
	}
	return string(out)
}

// Leaked reports whether output holds either end of a long random part that was drawn.
func (s *Source) Leaked(output string) bool {
	const telling = 8
	for _, part := range s.drawn {
		if len(part) >= 2*telling &&
			(strings.Contains(output, part[:telling]) || strings.Contains(output, part[len(part)-telling:])) {
			return true
		}
	}
	return false
}

func (s *Source) part(name string) (string, bool) {
	form, inner, _ := strings.Cut(name, ":")
	switch form {
	case "":
		return name, name == ":"
	case "KEY":
		return "PRIVATE KEY", true
	case "JWT":
		segment := func(json string) string { return base64.RawURLEncoding.EncodeToString([]byte(json)) + "." }
		claims := fmt.Sprintf(`{"sub":"%d"}`, s.random.Uint32())
		return segment(`{"alg":"HS256","typ":"JWT"}`) + segment(claims) + s.draw('B', 43), true
	case "PEM":
		return s.Expand("MIIEow«A58»" + strings.Repeat("\n«A64»", 5)), true
	case "b64":
		return base64.StdEncoding.EncodeToString([]byte(inner)), true
	case "pct":
		return strings.ReplaceAll(url.QueryEscape(inner), "+", "%20"), true
	case "wide":
		return strings.Map(widen, inner), true
	}
	length, err := strconv.Atoi(name[1:])
	if err != nil || length < 1 || alphabets[name[0]] == "" {
		return "", false
	}
	return s.draw(name[0], length), true
}

func (s *Source) draw(alphabet byte, length int) string {
	value := make([]byte, length)
	for i := range value {
		letters := alphabets[alphabet]
		if alphabet == 'B' && i == length-1 {
			letters = alphabets['A'] // A last hyphen would be ambiguous in prose.
		}
		value[i] = letters[s.random.IntN(len(letters))]
	}
	s.drawn = append(s.drawn, string(value))
	return string(value)
}

func widen(r rune) rune {
	if '!' <= r && r <= '~' {
		return r - '!' + '！'
	}
	return r
}
