package redact

import "bytes"

// This file tells source code from tables, whose commas and tabs it shares.

// isCode reports whether text has an assignment, a brace or an open bracket.
func isCode(text []byte) bool { return weigh(text, &codeWeights) != 0 }

func weigh(text []byte, weights *[256]int32) (sum int64) {
	for _, c := range text {
		sum += int64(weights[c])
	}
	return sum
}

// codeWeights lets brackets cancel out, and nothing cancel the other marks.
var codeWeights = [256]int32{'(': 1, ')': -1, '{': MaxSize + 1, '}': MaxSize + 1, '=': MaxSize + 1}

var opensStatement = wordSet("SELECT select typedef #define #include #if #ifdef #ifndef #endif")

// isStatement reports whether a line opens or ends as only source code does, or has a comment.
func isStatement(line []byte) bool {
	if last := line[len(line)-1]; isOneOf(last, `\{`) || isOneOf(last, ";,") && bytes.IndexByte(line, '\t') >= 0 {
		return true
	}
	for _, comment := range [...]string{"/*", "*/", "\t//", " // "} {
		if bytes.Contains(line, []byte(comment)) {
			return true
		}
	}
	opening := line[:max(bytes.IndexAny(line, " \t"), 0)]
	// A column may be called "select", but then no space follows the word.
	isKeyword := opensStatement(string(opening)) && (line[0] == '#' || line[len(opening)] == ' ')
	return isKeyword || bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("# define")) || bytes.HasSuffix(line, []byte("):"))
}

// isIndentedCode judges the line text[start:end] if it and the next are indented. So are psql's
// tables and those with an empty first column, but they have no operators and follow no bracket.
func isIndentedCode(text []byte, start, end int, delimiter byte) bool {
	line := bytes.TrimSpace(text[start:end])
	if end == len(text) || !isOneOf(text[start], " \t") || !isOneOf(text[end], " \t") || line[0] == '|' {
		return false
	}
	above := trimEnd(text[:start])
	if len(above) > 0 && isOneOf(above[len(above)-1], "{(") {
		return true
	}
	lastOperand := bytes.LastIndex(line, []byte("),"))
	for i, c := range line {
		// As in "addr+0(FP), R1". In a column's name a space comes first: "Phone (+81)".
		isCall := (c == '(' || c == '+') && i > 0 && isWordByte(line[i-1]) && i < lastOperand
		if isCall || c != delimiter && (isOneOf(c, ";<") || c == '*' && i == 0) {
			return true
		}
	}
	return bytes.Contains(line, []byte("::"))
}
