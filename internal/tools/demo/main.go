// Demo builds the example memory store as a SQLite file. Run it in the root of the repository.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/memsweep/memsweep/internal/corpus"
)

func main() {
	path := flag.String("o", "build/demo/memory.db", "the `file` to write")
	flag.Parse()
	if err := build(*path); err != nil {
		log.SetFlags(0)
		log.Fatal("demo: ", err)
	}
}

func build(path string) error {
	store, err := corpus.Load("testdata/corpus")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return store.WriteSQLite(path)
}
