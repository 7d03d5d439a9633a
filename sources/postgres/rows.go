package postgres

import (
	"errors"
	"io"
	"slices"

	"golang.org/x/text/transform"

	"github.com/memsweep/memsweep/sources"
)

// maxRow bounds the memory that a row of several large values can take.
const maxRow = 2 * sources.MaxCell

// rowReader turns the rows of one connection into cells, without allocating for any.
type rowReader struct {
	conn *conn
	job  *job
	// decoder is nil where text needs no conversion to UTF-8.
	decoder            transform.Transformer
	decoded, rewritten []byte
}

func newRowReader(c *conn, j *job) *rowReader {
	return &rowReader{conn: c, job: j, decoder: c.charset.decoder()}
}

// fill adds whole rows until the batch is full or the result ends.
func (r *rowReader) fill(batch *sources.Batch) (err error) {
	for err == nil && !batch.Full() {
		whole := len(batch.Cells)
		if err = r.row(batch); err != nil {
			batch.Cells = batch.Cells[:whole]
		}
	}
	batch.Progress = r.job.progress(len(batch.Data))
	if errors.Is(err, io.EOF) {
		return r.job.ended(r.conn)
	}
	return err
}

func (r *rowReader) row(batch *sources.Batch) error {
	width, err := r.conn.nextRow()
	if err != nil {
		return err
	}
	if width != len(r.job.types) {
		return errLost
	}
	rowEnd := len(batch.Data) + maxRow
	for _, valueType := range r.job.types {
		size, err := r.conn.valueSize()
		if err != nil {
			return err
		}
		if size < 0 || size > sources.MaxCell || len(batch.Data)+size > rowEnd {
			if err := r.omit(batch, size); err != nil {
				return err
			}
			continue
		}
		if size > readBufferSize {
			// A large value is received right where it will stay.
			batch.Data = slices.Grow(batch.Data, size+sources.BatchSize)
		}
		value, err := r.conn.take(size, batch.Data[len(batch.Data):])
		if err != nil {
			return err
		}
		r.add(batch, valueType, value)
	}
	return nil
}

// omit adds a null cell, for a null or for a value past the limit.
func (r *rowReader) omit(batch *sources.Batch, size int) error {
	batch.Add(sources.NullCell, nil)
	if size < 0 {
		return nil
	}
	r.job.oversized.Add(1)
	return r.conn.discard(size)
}

func (r *rowReader) add(batch *sources.Batch, valueType *valueType, value []byte) {
	switch valueType.form {
	case scalar:
		batch.Add(sources.ScalarCell, value)
		return
	case bytea:
		batch.Add(sources.BlobCell, value)
		return
	}
	if r.decoder != nil {
		r.decoded, _, _ = transform.Append(r.decoder, r.decoded[:0], value) // Decoders replace what they cannot map.
		value = r.decoded
	}
	switch valueType.form {
	case xml:
		value = unescapeXML(value)
	case array, composite, hstore:
		r.rewritten = valueType.appendJSON(r.rewritten[:0], value)
		value = r.rewritten
	}
	if len(value) > sources.MaxCell {
		r.job.oversized.Add(1)
		batch.Add(sources.NullCell, nil)
		return
	}
	batch.Add(sources.TextCell, value)
}
