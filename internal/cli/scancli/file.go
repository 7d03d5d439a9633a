package scancli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/memsweep/memsweep/report"
)

// outputFile is a file named with -o.
type outputFile struct {
	path   string
	format report.Format
	// existing describes what the report would replace, after following links. It may be nil.
	existing fs.FileInfo
}

// newOutputFile finds out now whether the file can be written, so that no scan is wasted.
func newOutputFile(path string) (*outputFile, error) {
	file := &outputFile{path: path}
	var known bool
	if file.format, known = formatOf(path); !known {
		// The name is not shown: a forgotten file name makes the next argument, an address, the value.
		return nil, fmt.Errorf("the name after -o must end in one of %s; for another name, use -f and redirect stdout", extensions())
	}
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("cannot write %s: it is not a regular file; choose another name", path)
		}
		file.existing = info
	}
	pending, err := file.create()
	if err == nil {
		err = pending.Cleanup()
	}
	return file, file.explain(err)
}

// formatOf takes the longest extension that fits, so that .sarif.json is not JSON.
func formatOf(path string) (found report.Format, ok bool) {
	longest := 0
	for _, format := range report.Formats() {
		for _, extension := range format.Extensions {
			if strings.HasSuffix(strings.ToLower(path), extension) && len(extension) > longest {
				found, longest = format, len(extension)
			}
		}
	}
	return found, longest > 0
}

// create starts a hidden file beside the final one. Renaming it later replaces a link, not the
// link's target, so a link planted in a checkout cannot redirect the report.
func (f *outputFile) create() (*renameio.PendingFile, error) {
	return renameio.TempFile(filepath.Dir(f.path), f.path)
}

func (f *outputFile) is(info fs.FileInfo) bool {
	return f.existing != nil && os.SameFile(f.existing, info)
}

// expendable reports whether the existing file is empty or an earlier report.
func (f *outputFile) expendable() bool {
	file, err := os.Open(f.path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, report.OpeningSize))
	return err == nil && (len(head) == 0 || report.IsReport(head))
}

func (f *outputFile) errIsInput() error {
	return fmt.Errorf("%s is an input of this run, and -o never replaces one; choose another name", f.path)
}

func (f *outputFile) explain(err error) error {
	var cause syscall.Errno
	switch {
	case !errors.As(err, &cause):
		return err
	case cause == syscall.ENOENT:
		return fmt.Errorf("cannot write %s: its folder does not exist; create it first", f.path)
	case cause == syscall.ENOSPC, cause == syscall.EDQUOT, cause == syscall.EFBIG:
		return fmt.Errorf("cannot write %s: %w; free some space or choose another place", f.path, cause)
	}
	return fmt.Errorf("cannot write %s: %w; choose another place", f.path, cause)
}

// writeFiles replaces no file before all are written, so that one failure leaves the earlier set.
func writeFiles(ctx context.Context, files []*outputFile, r *report.Report, style report.Style) error {
	var written []*renameio.PendingFile
	for _, file := range files {
		pending, err := file.create()
		if err != nil {
			return file.explain(err)
		}
		defer pending.Cleanup() //nolint:errcheck // Nothing more can be done about a file that cannot be removed.
		// After a signal the process may exit before a slow disk lets this function return.
		defer context.AfterFunc(ctx, func() { os.Remove(pending.Name()) })()
		if err := file.format.Write(stoppable{ctx, pending}, r, style); err != nil {
			return file.explain(err)
		}
		if err := pending.Sync(); err != nil {
			return file.explain(err)
		}
		written = append(written, pending)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for i, pending := range written {
		if err := pending.CloseAtomicallyReplace(); err != nil {
			return files[i].explain(err)
		}
	}
	return nil
}

// stoppable is a writer that fails once its context has ended.
type stoppable struct {
	ctx context.Context
	io.Writer
}

func (s stoppable) Write(data []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.Writer.Write(data)
}
