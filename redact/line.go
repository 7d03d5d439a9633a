package redact

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// longestColumnName is in bytes.
const longestColumnName = 96

// hasFewWords is the cheap test that rules out most prose as a column's name.
func hasFewWords(text []byte, most int) bool {
	if len(text) > longestColumnName {
		return false
	}
	text = trimEnd(text)
	return len(text) > 0 && bytes.Count(text, []byte(" ")) < most
}

func isShortPhrase(text []byte) bool {
	const mostWords = 6
	trimmed := bytes.TrimSpace(text)
	return len(text) <= longestColumnName && (len(trimmed) == 0 || hasFewWords(trimmed, mostWords))
}

func isColumnName(text []byte) bool {
	if len(text) == 0 || len(text) > longestColumnName || isOneOf(text[len(text)-1], "!:") || weigh(text, &nameWeights) != 0 {
		return false
	}
	return isShortPhrase(text) && (text[len(text)-1] != '.' || isShortName(text)) && bytes.ContainsFunc(text, isNameRune)
}

// nameWeights add addresses and quotations to what is code.
var nameWeights = func() [256]int32 {
	weights := codeWeights
	weights['@'], weights['"'] = weights['='], weights['=']
	return weights
}()

func isNameRune(r rune) bool { return unicode.IsLetter(r) || r == '〒' }

// isShortName reports whether text ends in an abbreviation, as "Phone no." and "Al Roe Jr." do.
func isShortName(text []byte) bool {
	word := text[bytes.LastIndexAny(text[:len(text)-1], " .")+1:]
	return text[len(text)-1] == '.' && len(word) <= len("Tel.") && bytes.Count(text, []byte(" ")) < 4
}

func isSentence(line []byte) bool {
	last, _ := utf8.DecodeLastRune(line)
	return last == '.' || last == ':' || last == '!' || last == '?' || last == '。' || last == '：'
}

var opensClause = wordSet("and or but so which that because when if then the your import from package return for var let const")

// The first name of such a header is held to fewer words than the others, which rules out most prose at once.
const firstNameWords, otherNameWords = 3, 5

// isPlainName is stricter than isColumnName, for the headers that a line of prose or of source
// code could pass for: a few words that are not indented and do not go on from a sentence.
func isPlainName(text []byte, mostWords int) bool {
	if len(text) == 0 || text[0] <= ' ' || !hasFewWords(text, mostWords) {
		return false
	}
	if text = bytes.Trim(bytes.TrimRight(text, " \r"), `"`); len(text) == 0 {
		return false
	}
	first, _ := utf8.DecodeRune(text)
	opening, _, _ := bytes.Cut(text, []byte(" "))
	isMember := unicode.IsLower(first) && bytes.IndexByte(text[:len(text)-1], '.') >= 0 // As in "self.name".
	return isNameRune(first) && !isMember &&
		(len(opening) == len(text) || !opensClause(string(opening))) && isColumnName(text)
}

func isFence(line []byte) bool {
	return len(line) >= 3 && (string(line[:3]) == "```" || string(line[:3]) == "~~~")
}

// isRule reports whether a line only draws the table, as "|---|:-:|" and "----+----" do.
func isRule(line []byte) bool { return len(bytes.TrimLeft(line, "-=+|: \t")) == 0 }

func isJSONLine(line []byte) bool {
	return line[0] == '{' || line[0] == '[' && (len(line) == 1 || line[1] == '{' || line[1] == '"')
}

// isCutOff reports whether the text ends inside the quoted cell that it starts with.
func isCutOff(rest []byte) bool {
	const longestCell = 512
	return len(rest) > 0 && len(rest) <= longestCell && rest[0] == '"' && bytes.Count(rest, []byte(`"`))%2 == 1 &&
		bytes.Count(rest, []byte("\n")) <= 4
}
