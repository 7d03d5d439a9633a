//go:build cgo

#include <string.h>
#include "pack.h"

// These come from the SQLite that go-sqlite3 bundles, whose header is not on the include path.
typedef struct sqlite3_stmt sqlite3_stmt;
typedef struct sqlite3_value sqlite3_value;
int sqlite3_step(sqlite3_stmt *);
sqlite3_value *sqlite3_column_value(sqlite3_stmt *, int);
int sqlite3_value_type(sqlite3_value *);
int sqlite3_value_bytes(sqlite3_value *);
long long sqlite3_value_int64(sqlite3_value *);
const void *sqlite3_value_blob(sqlite3_value *);
const unsigned char *sqlite3_value_text(sqlite3_value *);
enum { SQLITE_INTEGER = 1, SQLITE_FLOAT, SQLITE_TEXT, SQLITE_BLOB };
enum { SQLITE_NOMEM = 7, SQLITE_ROW = 100 };

// decimal writes n so that it ends at end, and returns its start.
static char *decimal(char *end, long long n) {
	unsigned long long rest = n < 0 ? -(unsigned long long)n : (unsigned long long)n;
	do *--end = '0' + rest % 10; while (rest /= 10);
	if (n < 0) *--end = '-';
	return end;
}

// memsweep_pack appends width columns of each row, as sources.Batch.Add would, until the data
// reaches full or the cells run out. It starts with the current row if on_row is set, and never
// steps past a row that it has not packed.
packed memsweep_pack(void *stmt, int on_row, int first, int width, char *data, int64_t size,
	int64_t capacity, int64_t full, cell *cells, int64_t count, int64_t max_count) {
	do {
		int code = on_row ? SQLITE_ROW : sqlite3_step(stmt);
		if (code != SQLITE_ROW) return (packed){size, count, 0, code};
		on_row = 0;
		int64_t end = size;
		for (int i = 0; i < width; i++) {
			sqlite3_value *value = sqlite3_column_value(stmt, first + i);
			int type = sqlite3_value_type(value), length = 0, kind = NULL_CELL;
			const void *bytes = "";
			char digits[20];
			if (type == SQLITE_INTEGER) {
				bytes = decimal(digits + sizeof digits, sqlite3_value_int64(value));
				length = digits + sizeof digits - (const char *)bytes, kind = SCALAR_CELL;
			} else if (type == SQLITE_TEXT || type == SQLITE_FLOAT) {
				if (!(bytes = sqlite3_value_text(value))) return (packed){size, count, 0, SQLITE_NOMEM};
				length = sqlite3_value_bytes(value), kind = type == SQLITE_TEXT ? TEXT_CELL : SCALAR_CELL;
			} else if (type == SQLITE_BLOB) {
				length = sqlite3_value_bytes(value), kind = BLOB_CELL;
				if (length && !(bytes = sqlite3_value_blob(value))) return (packed){size, count, 0, SQLITE_NOMEM};
			}
			if (end + length < capacity) {
				memcpy(data + end, bytes, length);
				data[end + length] = '\n';
				cells[count + i] = (cell){end, end + length, kind};
			}
			end += length + 1;
		}
		if (end > capacity) return (packed){size, count, end - size, SQLITE_ROW};
		size = end, count += width;
	} while (size < full && count + width <= max_count);
	return (packed){size, count, 0, SQLITE_ROW};
}
