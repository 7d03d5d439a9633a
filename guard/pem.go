package guard

import (
	"bytes"
	"regexp"

	"github.com/memsweep/memsweep/detectors"
)

const (
	// fullKeyLine is less than the width at which any format of key is wrapped.
	fullKeyLine = 60
	// maxKeyGap is the most that may stand between two lines of a key, such as a path and a line number.
	maxKeyGap = 300
)

// keyPiece matches base64 under any JSON escaping or, so that it is passed over whole, another escape.
func keyPiece() *regexp.Regexp {
	return regexp.MustCompile(`(?:[A-Za-z0-9+/=]|\\+/|\\+u00(?:2[Bb]|3[Dd]))+|(\\+(?:u....|.))`)
}

// strayKeyLines finds the body of a private key where the match of its header cannot reach it, as
// in an array of lines or in grep's output. It searches value[from:to].
func (g *Guard) strayKeyLines(value []byte, from, to int) (lines []detectors.Span) {
	const lookAhead = 2 * maxKeyGap
	var gap []byte
	for {
		window := value[from:min(to, from+lookAhead)]
		window, _, closed := bytes.Cut(window, []byte("-----END"))
		var line, last detectors.Span
		for _, at := range g.keyPiece().FindAllSubmatchIndex(window, -1) {
			piece := detectors.Span{Start: from + at[0], End: from + at[1]}
			text := piece.Of(value)
			// No number or literal of JSON has these, so the piece lies in a string.
			if at[2] >= 0 || !bytes.ContainsAny(text, "ABCDFGHIJKLMNOPQRSTUVWXYZ=") {
				continue
			}
			if len(text) >= fullKeyLine && at[0] <= maxKeyGap {
				line = piece
				break
			}
			// The last line may be short. It is what did not stand between the lines before it.
			if closed && len(lines) > 0 && len(text) > last.End-last.Start && !bytes.Contains(gap, text) {
				last = piece
			}
		}
		if line.End == 0 {
			if last.End > 0 {
				lines = append(lines, last)
			}
			return lines
		}
		lines, gap, from = append(lines, line), value[from:line.Start], line.End
	}
}
