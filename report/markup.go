package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/memsweep/memsweep/internal/printable"
)

// markdownName is the length in bytes from which a name is shortened.
const markdownName = 300

// markdownCode shows any text as it is, in code, where no link, mention or tag is recognised.
func markdownCode(text string) string {
	if len(text) > markdownName {
		text = shorten(text)
	}
	text = printable.String(text)
	if text == "" {
		return ""
	}
	if !strings.ContainsAny(text, "`|<>") && !strings.Contains(text, "](") {
		return "`" + text + "`"
	}
	// Renderers disagree on these characters in a code span within a table. None does on entities.
	var out strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf && r != ' ' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return "<code>" + out.String() + "</code>"
}

// markdownProse puts into code each word of a sentence that could be taken for markup.
// The result must not start a line.
func markdownProse(text string) string {
	words := strings.Split(printable.String(text), " ")
	for i, word := range words {
		if strings.ContainsAny(word, "\\`*_[]<>&|~#$@{") || strings.Contains(word, "://") || strings.Contains(strings.ToLower(word), "www.") {
			words[i] = markdownCode(word)
		}
	}
	return strings.Join(words, " ")
}

// markdownTable writes a row for each of the first limit items, without the columns that are empty.
func markdownTable[T any](out io.Writer, header []string, items []T, limit int, cells func(T) []string) {
	if len(items) == 0 {
		return
	}
	rows := [][]string{header, slices.Repeat([]string{"---"}, len(header))}
	for _, item := range first(items, limit) {
		rows = append(rows, cells(item))
	}
	fmt.Fprintln(out)
	for _, row := range withoutEmptyColumns(rows, 2) {
		fmt.Fprintf(out, "| %s |\n", strings.Join(row, " | "))
	}
	if len(items) > limit {
		fmt.Fprintf(out, "\n… and %s more; the JSON report lists them all.\n", grouped(len(items)-limit))
	}
}

// withoutEmptyColumns drops the columns that hold nothing below the header rows.
func withoutEmptyColumns(rows [][]string, headers int) [][]string {
	kept := make([][]string, len(rows))
	for column := range rows[0] {
		if slices.ContainsFunc(rows[headers:], func(row []string) bool { return row[column] != "" }) {
			for i, row := range rows {
				kept[i] = append(kept[i], row[column])
			}
		}
	}
	return kept
}
