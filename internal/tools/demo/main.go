// Demo builds the example memory store as a SQLite file. Run it in the root of the repository:
//
//	go run ./internal/tools/demo [FILE]
package main

import (
	"cmp"
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/memsweep/memsweep/internal/corpus"
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := build(cmp.Or(flag.Arg(0), "build/demo/memory.db")); err != nil {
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
