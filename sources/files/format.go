package files

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/memsweep/memsweep/internal/tabular"
	"github.com/memsweep/memsweep/sources"
)

// sampleSize is the amount of a file from which its format is told.
const sampleSize = sources.BatchSize

// filler puts the next part of a file in an empty batch, as [sources.Pump] asks.
type filler func(*sources.Batch) error

// detour lets a reader hand a stretch of its input to another one.
type detour struct{ current filler }

// follow fills the batch from the detour, and reports false if there is none.
func (d *detour) follow(batch *sources.Batch) bool {
	if d.current == nil {
		return false
	}
	// A failed read is not lost here: the reader meets it again in its own window.
	if d.current(batch) != nil {
		d.current = nil
	}
	return true
}

// chooseFormat sets the shape and columns of the table, and returns the maker of its reader.
func chooseFormat(in *window, extension string, table *sources.Table) func(sources.Selection) filler {
	var fill filler
	head := in.bytes()
	switch {
	case isJSONLines(head, extension):
		table.Shape, fill = sources.Documents, (&lineSplitter{in: in}).fill
	case isJSON(head, extension):
		table.Shape, fill = sources.Documents, (&jsonSplitter{in: in}).fill
	default:
		if layout, ok := tableLayout(head, in.more(), extension); ok {
			table.Shape = sources.Rows
			for _, name := range layout.Names {
				table.Columns = append(table.Columns, sources.Column{Name: name, HoldsText: true})
			}
			return func(selection sources.Selection) filler { return newRowSplitter(in, layout, selection).fill }
		}
		table.Shape, fill = sources.Text, (&textSplitter{in: in}).fill
	}
	return func(sources.Selection) filler { return fill }
}

// extension returns the ending of a name in lower case, apart from that of its compression.
func extension(path string) string {
	ending := filepath.Ext(path)
	switch lower := strings.ToLower(ending); lower {
	case ".gz", ".zst", ".zstd":
		return extension(strings.TrimSuffix(path, ending))
	default:
		return lower
	}
}

func isNoteExtension(extension string) bool {
	return extension == ".md" || extension == ".mdc" || extension == ".txt"
}

func isTextExtension(extension string) bool {
	switch extension {
	case ".json", ".jsonc", ".jsonl", ".ndjson", ".csv", ".tsv", ".yaml", ".yml", ".toml", ".env":
		return true
	}
	return isNoteExtension(extension)
}

// isSQLite also goes by the name, so that an encrypted store is not passed over.
func isSQLite(head []byte, extension string, named bool) bool {
	if bytes.HasPrefix(head, []byte("SQLite format 3\x00")) {
		return true
	}
	switch extension {
	case ".sqlite", ".sqlite3", ".vscdb":
		return isBinary(head)
	case ".db", ".db3":
		return named && isBinary(head)
	}
	return false
}

// isBinary goes by the share of control bytes, which is a tenth in compressed data and next to
// nothing in text of any 8-bit encoding. A run of NULs, as a crash leaves in a log, counts once.
func isBinary(head []byte) bool {
	if bytes.HasPrefix(head, []byte("%PDF-")) || bytes.HasPrefix(head, []byte("PK\x03\x04")) {
		return true
	}
	const enoughText = 512
	controls, length := 0, 0
	for i, c := range head {
		switch {
		case controls == 0 && i == enoughText:
			return false
		case c == 0 && i > 0 && head[i-1] == 0:
			continue
		case c < '\b', c > '\r' && c < ' ' && c != '\x1b':
			controls++
		}
		length++
	}
	if utf8.Valid(head) {
		return controls > 2 && controls*5 > length
	}
	return controls > 2 && controls*20 > length
}

// isJSONLines reports whether the text is one JSON value a line, some of which may be damaged.
func isJSONLines(head []byte, extension string) bool {
	const sampleLines = 16
	lines, records, objects := 0, 0, 0
	for line := range bytes.Lines(head) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if isRecordLine(line) && line[0] > ' ' {
			records++
			if opensObject(line) {
				objects++
			}
		}
		if lines++; lines == sampleLines {
			break
		}
	}
	if extension == ".jsonl" || extension == ".ndjson" {
		longLine := lines == 1 && len(head) >= sampleSize && !new(valueReader).isEnvelope(head)
		return (lines > 1 && records > 0 || longLine) && !opensRecords(head)
	}
	return lines > 1 && objects*2 > lines
}

// isRecordLine is a cheap test for a line that holds a whole object or array.
func isRecordLine(line []byte) bool {
	line = bytes.TrimSpace(line)
	last := len(line) - 1
	return last > 0 && (line[0] == '{' && line[last] == '}' || line[0] == '[' && line[last] == ']')
}

// isJSON reports whether the text starts as JSON objects or arrays do.
func isJSON(head []byte, extension string) bool {
	if extension == ".json" || extension == ".jsonl" || extension == ".ndjson" {
		for head = trimBlank(head); remarkLength(head) > 0; {
			head = trimBlank(head[remarkLength(head):])
		}
		return opensObject(head) || len(head) > 0 && (head[0] == '[' || head[0] == '"')
	}
	if head = trimBlank(head); !opensObject(head) && !bytes.HasPrefix(head, []byte{'['}) {
		return false
	}
	const enough = 256 // To tell an array from a Markdown link or a log's time stamp.
	var values valueReader
	decoder := values.decoderOf(head[:min(len(head), enough)])
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		}
	}
}

// opensObject tells an object from a template or a block of code.
func opensObject(text []byte) bool {
	inside, ok := bytes.CutPrefix(text, []byte{'{'})
	inside = trimBlank(inside)
	return ok && len(inside) > 0 && (inside[0] == '"' || inside[0] == '}')
}

// tableLayout reports whether the text is CSV or TSV, and how it is written.
func tableLayout(head []byte, partial bool, extension string) (tabular.Layout, bool) {
	switch extension {
	case ".csv", ".tsv", ".tab":
		layout := tabular.Detect(head, partial)
		return layout, len(layout.Names) > 1 || layout.Names[0] != ""
	}
	// Under another name a header of identifiers must come first. This test spares most files the search.
	header, _, _ := bytes.Cut(head[:min(len(head), 4096)], []byte{'\n'})
	if !isNameList(header) {
		return tabular.Layout{}, false
	}
	layout := tabular.Detect(head, partial)
	return layout, layout.Evident && layout.Body <= len(header)+1
}

// isNameList reports whether the line has a delimiter, and most of its cells are one word.
func isNameList(line []byte) bool {
	cells, phrases := 0, 0
	for cell := range bytes.FieldsFuncSeq(line, func(r rune) bool { return r == ',' || r == ';' || r == '\t' }) {
		cells++
		if bytes.ContainsRune(bytes.TrimSpace(cell), ' ') {
			phrases++
		}
	}
	return bytes.ContainsAny(line, ",;\t") && phrases*2 < cells
}
