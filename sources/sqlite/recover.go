//go:build cgo

package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// recoverCopy switches to a private copy of the database and one side file, and lets SQLite
// recover it there. In place, that would change the owner's files.
func (d *database) recoverCopy(ctx context.Context, suffix, reason string) error {
	path, err := d.copyWith(ctx, suffix)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, os.ErrNotExist) && d.scratch != "", !d.file.unchangedSince(d.stamp):
		return errChanged
	case err != nil:
		// Not wrapped: it is about the copy, and must not be explained as if about the database.
		return fmt.Errorf("%s, and no private copy could be made (%s); set TMPDIR to a folder with room for one", reason, err.Error())
	}
	recovering, err := connect(path, "mode=rw")
	if err != nil {
		return err
	}
	err = recovering.exec("PRAGMA journal_mode = DELETE")
	recovering.close()
	if err != nil {
		return err
	}
	private, err := openFile(path)
	if err != nil {
		return err
	}
	d.file.Close()
	d.file = private
	d.note(reason + ", so a private copy was recovered and read")
	return errChanged
}

func (d *database) copyWith(ctx context.Context, suffix string) (path string, err error) {
	d.removeScratch()
	if d.scratch, err = os.MkdirTemp("", "memsweep-"); err != nil {
		return "", err
	}
	side, err := os.Open(d.file.Name() + suffix)
	if err != nil {
		return "", err
	}
	defer side.Close()
	path = filepath.Join(d.scratch, "copy.db")
	if err := copyFile(ctx, path+suffix, side); err != nil {
		return "", err
	}
	return path, copyFile(ctx, path, d.file.File)
}

func (d *database) removeScratch() {
	if d.scratch != "" {
		_ = os.RemoveAll(d.scratch)
	}
}

func copyFile(ctx context.Context, path string, from *os.File) error {
	const step = 8 << 20
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	for _, err = from.Seek(0, io.SeekStart); err == nil; {
		if err = ctx.Err(); err == nil {
			_, err = io.CopyN(to, from, step)
		}
	}
	if errors.Is(err, io.EOF) {
		return to.Close()
	}
	to.Close()
	return err
}
