package sources

// BatchSize is the amount of data at which a batch should be scanned: it fits a core's own cache.
const BatchSize = 128 << 10

// CellKind is the storage class of a value.
type CellKind uint32

// The kinds of cell. Arrays, composites and hstore arrive as TextCell holding JSON.
const (
	NullCell CellKind = iota
	TextCell
	// BlobCell may hold text, or text packed in a binary form.
	BlobCell
	// ScalarCell is the text form of a number, time or other value that cannot hold a secret.
	ScalarCell
)

// Cell is one value: the bytes Data[Start:End] of its batch.
type Cell struct {
	Start, End uint32
	Kind       CellKind
}

// Batch holds consecutive records in one buffer, so that one pass can screen them all.
// Readers reuse their batches.
type Batch struct {
	Data []byte
	// Cells holds the records one after another. Cells ascend in Data and do not overlap; bytes
	// between them are ignored. A null cell is empty, and keeps its place in that order.
	Cells []Cell
	// Places is empty for a database. For a file it has one entry for each cell.
	Places []Place
	// Aside marks a file's batch whose cells belong to no record, whatever the table's shape: a CSV
	// header, the members around an export's records, or pieces of a damaged document. Each cell
	// stands alone and is not counted.
	Aside bool
	// Progress is this batch's share of what was announced with [Sink.Expect].
	Progress int64
}

// Place ties a cell to its position in a file, after decompression and decoding to UTF-8.
type Place struct {
	// Line and Column locate the cell's first byte, from 1. Columns count code points.
	Line, Column int
	// Quoted marks a CSV cell in which each quotation mark stands for two in the file.
	Quoted bool
	// Lead and Trail count the bytes at either end of a [Text] cell that are only context, because
	// the neighbouring piece owns them. A finding belongs to the piece that owns its first byte.
	Lead, Trail int
	// Path locates a [Documents] cell that is part of a larger JSON value, as in "items[7]".
	Path string
}

// Add appends a copy of value as the next cell.
func (b *Batch) Add(kind CellKind, value []byte) {
	start := len(b.Data)
	// The line break keeps neighbours from looking like one long token to the prefilter.
	b.Data = append(append(b.Data, value...), '\n')
	b.Cells = append(b.Cells, Cell{uint32(start), uint32(start + len(value)), kind})
}

// Bytes returns the value of a cell.
func (b *Batch) Bytes(cell Cell) []byte { return b.Data[cell.Start:cell.End] }

// Full reports whether the batch should be scanned before it takes another record.
func (b *Batch) Full() bool { return len(b.Data) >= BatchSize }

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	*b = Batch{Data: b.Data[:0], Cells: b.Cells[:0], Places: b.Places[:0]}
}
