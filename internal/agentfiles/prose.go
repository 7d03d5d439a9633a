package agentfiles

import (
	"iter"
	"strings"
)

// proseLines yields the stretches of Markdown that lie outside fenced code and code spans.
func proseLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		fence := ""
		for line := range strings.Lines(text) {
			marks, rest := fenceMarks(line)
			switch {
			case fence != "":
				if strings.HasPrefix(marks, fence) && strings.TrimSpace(rest) == "" {
					fence = ""
				}
			case marks != "" && !strings.Contains(rest, "`"):
				fence = marks
			case !outsideSpans(line, yield):
				return
			}
		}
	}
}

// fenceMarks returns the three or more backticks or tildes with which a line starts, and the rest.
func fenceMarks(line string) (marks, rest string) {
	line = strings.TrimLeft(line, " \t>-*.0123456789") // It may stand in a quote or start a list item.
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", line
	}
	rest = strings.TrimLeft(line, line[:1])
	return line[:len(line)-len(rest)], rest
}

// outsideSpans yields the parts of a line between its code spans. A span that is not closed is text.
func outsideSpans(line string, yield func(string) bool) bool {
	for {
		start := strings.IndexByte(line, '`')
		if start < 0 {
			return yield(line)
		}
		rest := strings.TrimLeft(line[start:], "`")
		_, after, closed := strings.Cut(rest, line[start:len(line)-len(rest)])
		if !yield(line[:start]) {
			return false
		}
		if !closed {
			return yield(rest)
		}
		line = after
	}
}
