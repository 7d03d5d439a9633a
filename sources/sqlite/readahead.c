//go:build cgo

#include <stdlib.h>
#include <string.h>

// The public shapes of sqlite3_file and of version 3 of sqlite3_io_methods.
typedef struct file file;
typedef struct {
	int version;
	int (*close)(file *);
	int (*read)(file *, void *, int, long long);
	void (*others[16])(void);
} methods;
struct file { const methods *methods; };
typedef struct sqlite3 sqlite3;
int sqlite3_file_control(sqlite3 *, const char *, int, void *);
enum { SQLITE_OK = 0, SQLITE_FCNTL_FILE_POINTER = 7 };

enum { WINDOW = 64 << 10, NEAR = WINDOW / 4 };

// reader stands in for the methods of one open file, and holds its bytes from start to end.
typedef struct {
	methods methods;
	const methods *plain;
	long long start, end, last;
	char window[WINDOW];
} reader;

static int read_ahead(file *f, void *to, int size, long long offset) {
	reader *r = (reader *)f->methods;
	long long step = offset - r->last;
	r->last = offset;
	if (offset < r->start || offset + size > r->end) {
		// Scattered pages are read one by one, and so are those at the end of the file.
		if (step <= 0 || step > NEAR || size > NEAR) return r->plain->read(f, to, size, offset);
		r->start = r->end = offset;
		if (r->plain->read(f, r->window, WINDOW, offset) != SQLITE_OK) return r->plain->read(f, to, size, offset);
		r->end += WINDOW;
	}
	memcpy(to, r->window + (offset - r->start), size);
	return SQLITE_OK;
}

static int close_reader(file *f) {
	reader *r = (reader *)f->methods;
	f->methods = r->plain;
	free(r);
	return f->methods->close(f);
}

// memsweep_read_ahead makes a connection read neighbouring pages in one system call. The file must
// not change while the connection is in use.
void memsweep_read_ahead(void *db) {
	file *f = 0;
	if (sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, &f) != SQLITE_OK || !f || !f->methods) return;
	reader *r = f->methods->version == 3 ? calloc(1, sizeof *r) : 0;
	if (!r) return;
	r->plain = f->methods, r->methods = *f->methods;
	r->methods.read = read_ahead, r->methods.close = close_reader;
	f->methods = &r->methods;
}
