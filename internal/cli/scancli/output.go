package scancli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/memsweep/memsweep/internal/cli"
	"github.com/memsweep/memsweep/report"
)

// saidAtMost is the number of notes, and of failures, that stderr shows.
const saidAtMost = 10

// Output delivers a report to stdout and to files.
type Output struct {
	process *cli.Process
	flags   *OutputFlags
	files   []*outputFile
}

// Open checks that every output can be written and that none is one of the inputs, under any name.
func (o *OutputFlags) Open(p *cli.Process, inputs ...string) (*Output, error) {
	out := &Output{process: p, flags: o}
	for _, path := range o.Files {
		file, err := newOutputFile(path)
		if err != nil {
			return nil, err
		}
		out.files = append(out.files, file)
	}
	for _, input := range inputs {
		if file := out.replacing(statInput(p, input)); file != nil {
			return nil, file.errIsInput()
		}
	}
	return out, nil
}

// statInput returns nil for an input that does not exist.
func statInput(p *cli.Process, path string) fs.FileInfo {
	info, _ := os.Stat(path)
	if stdin, ok := p.Stdin.(*os.File); ok && path == "-" {
		info, _ = stdin.Stat()
	}
	return info
}

func (o *Output) replacing(info fs.FileInfo) *outputFile {
	for _, file := range o.files {
		if file.is(info) {
			return file
		}
	}
	return nil
}

// Deliver writes the report everywhere, and returns the exit code as an error.
func (o *Output) Deliver(ctx context.Context, r *report.Report) error {
	p := o.process
	r.FailOn = cmp.Or(report.Threshold(o.flags.FailOn), r.FailOn)
	style := report.Style{Now: time.Now()}
	// The files come first, so that a reader who leaves the pipe early does not cost them.
	filesErr := writeFiles(ctx, o.files, r, style)

	format, _ := report.FormatNamed(cmp.Or(o.flags.Format, "table"))
	style.Color = isTerminal(p.Stdout) && p.Getenv("NO_COLOR") == "" && p.Getenv("TERM") != "dumb"
	onScreen := format.Name == "table" && isTerminal(p.Stdout) && isTerminal(p.Stderr)
	o.sayNotes(r)
	stdoutErr := format.Write(stoppable{ctx, p.Stdout}, r, style)
	if !onScreen {
		o.say(r.Failures())
	}

	switch s := r.Summary(); {
	case filesErr != nil:
		return filesErr
	case stdoutErr != nil:
		return fmt.Errorf("the report on stdout is cut short: %w", stdoutErr)
	case !s.Complete:
		return cli.ExitTrouble
	case s.Failing > 0:
		return cli.ExitFound
	}
	return nil
}

// list shows what a scan would read.
func (o *Output) list(r *report.Report) error {
	write := report.WriteListing
	if o.flags.Format == "json" {
		write = report.WriteListingJSON
	}
	o.sayNotes(r)
	if err := write(o.process.Stdout, r); err != nil {
		return err
	}
	if !r.Complete() {
		o.say(r.Failures())
		return cli.ExitTrouble
	}
	return nil
}

func (o *Output) sayNotes(r *report.Report) {
	if o.flags.Quiet {
		return
	}
	var notes []string
	for _, note := range r.Notes {
		notes = append(notes, "note: "+note.String())
	}
	o.say(notes)
}

func (o *Output) say(lines []string) {
	for i, line := range lines {
		if i == saidAtMost {
			o.process.Say(fmt.Sprintf("and %d more; the json format lists them all", len(lines)-i))
			return
		}
		o.process.Say(line)
	}
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
