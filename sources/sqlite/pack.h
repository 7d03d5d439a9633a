#include <stdint.h>

// cell has the layout of sources.Cell, and its kinds are those of sources.CellKind.
typedef struct { uint32_t start, end, kind; } cell;
enum { NULL_CELL, TEXT_CELL, BLOB_CELL, SCALAR_CELL };

// packed is how far a batch is filled, and why packing stopped.
typedef struct {
	int64_t size, cells;
	// needed is the room for data that the statement's current row lacks, or 0.
	int64_t needed;
	int code;
} packed;

packed memsweep_pack(void *stmt, int on_row, int first, int width, char *data, int64_t size,
	int64_t capacity, int64_t full, cell *cells, int64_t count, int64_t max_count);
