package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/memsweep/memsweep/internal/printable"
)

// writeGrid aligns rows under a header for a terminal. It escapes the cells and leaves out the
// columns that are empty.
func writeGrid(out io.Writer, header []string, rows [][]string) {
	grid := withoutEmptyColumns(append([][]string{header}, rows...), 1)
	for _, row := range grid {
		for i, cell := range row {
			row[i] = printable.String(cell)
		}
	}
	var text strings.Builder
	table := tablewriter.NewTable(&text,
		tablewriter.WithRendition(tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone}}),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone), tablewriter.WithRowAlignment(tw.AlignLeft))
	// Neither call can fail on strings and a strings.Builder.
	_ = table.Bulk(grid)
	_ = table.Render()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(out, strings.TrimRight(line, " \n"))
	}
}
