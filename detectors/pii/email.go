package pii

import (
	"bytes"

	"github.com/memsweep/memsweep/detectors"
)

// longestPart bounds either side of an address, in bytes. It is generous for full-width text.
const longestPart = 512

const encodedAt = "%40"

func emailProbe() detectors.Probe {
	return detectors.Probe{Anchors: []string{"@", "＠", encodedAt}, Check: checkEmail}
}

func checkEmail(dst []detectors.Match, text []byte, at int) ([]detectors.Match, int) {
	_, domain := after(text, at)
	if text[at] == '%' {
		domain = at + len(encodedAt)
	}
	end := domainEnd(text, domain)
	if end == 0 {
		return dst, domain
	}
	start := localStart(text, at)
	if start == at || string(text[start:at]) == "git" {
		return dst, domain
	}
	return append(dst, detectors.Match{Span: detectors.Span{Start: start, End: end}}), end
}

func localStart(text []byte, at int) int {
	start := at
	for i := at; at-i < longestPart; {
		c, previous := before(text, i)
		switch {
		case isAlnum(c) || c == otherLetter:
			start = previous
		case c == '%' && (text[at] != '%' || bytes.HasPrefix(text[previous:], []byte("%2B"))) && !bytes.HasPrefix(text[previous:], []byte("%20")):
		case c == '_' || c == '+' || c == '-' || c == '\'' || c == '.' && text[i] != '.':
		default:
			if colour := bytes.LastIndexByte(text[max(i-longestColour, 0):i], '\x1b'); colour >= 0 && (c == '[' || c == ';') {
				previous = max(i-longestColour, 0) + colour
			}
			return min(max(start, previous+escapeLength(text[previous:])), at)
		}
		i = previous
	}
	return start
}

// domainEnd returns the end of the last label that can be a top-level domain, or 0. What is left
// out is a version or a file: left-pad@1.3.0, tool@2.0.0-rc.one, icon@2x.png.
func domainEnd(text []byte, at int) (end int) {
	for labels, limit := 0, at+longestPart; at < limit; labels++ {
		start, lettersEnd := at, at
		c, next := after(text, at)
		for ; (isAlnum(c) || c == otherLetter || c == '-' && at > start) && at < limit; c, next = after(text, at) {
			if lettersEnd == at && (isLetter(c) || c == otherLetter) {
				lettersEnd = next
			}
			at = next
		}
		label := text[start:at]
		switch stop, _ := after(text, lettersEnd); {
		case len(label) == 0:
			return end
		case labels == 1 && isDigit(label[0]) && isDigit(text[start-2]) && len(bytes.TrimLeft(text[limit-longestPart:start], "v0123456789.")) == 0:
			return 0
		case labels > 0 && bytes.HasPrefix(label, []byte("xn--")):
			end = at
		case labels > 0 && lettersEnd-start >= 2 && !isDigit(stop) && !isFileExtension(text[start:lettersEnd]):
			end = lettersEnd
		}
		if c != '.' {
			break
		}
		at = next
	}
	return end
}

// isFileExtension lists only those that are no country's or registry's domain.
func isFileExtension(label []byte) bool {
	switch string(label) {
	case "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico", "pdf", "js", "mjs", "ts", "css", "json", "yaml", "yml", "txt",
		"html", "tgz", "gz", "tar", "patch", "service", "socket", "timer", "target":
		return true
	}
	return false
}
