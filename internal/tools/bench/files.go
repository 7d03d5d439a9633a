package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

// input is something to scan, and the amount of text in it.
type input struct {
	path  string
	bytes int64
}

// cached makes an input unless an earlier run finished it. build returns the amount of text.
func cached(path string, build func(path string) int64) input {
	in := input{path: path}
	if size, err := os.ReadFile(path + ".bytes"); err == nil {
		must(fmt.Sscan(string(size), &in.bytes))
		return in
	}
	log.Print("making ", path)
	check(os.RemoveAll(path))
	in.bytes = build(path)
	check(os.WriteFile(path+".bytes", fmt.Append(nil, in.bytes), 0o600))
	return in
}

// token is how the secret in each megabyte of a file starts, also once it is masked.
const token = "ghp_"

// files describes text files that have a GitHub token at their start and after each megabyte.
type files struct {
	// name is that of the file, or of the folder if there are several.
	name      string
	extension string
	count     int
	size      int64
	line      func(w *writer, secret string) string
}

func (f files) planted() int { return f.count * int((f.size+1e6-1)/1e6) }

func (b *bench) files(f files) input {
	if f.count == 1 {
		return cached(f.name+f.extension, func(path string) int64 { return f.write(b.newWriter(), path) })
	}
	return cached(f.name, func(folder string) (size int64) {
		w := b.newWriter()
		for i := range f.count {
			path := filepath.Join(folder, fmt.Sprint(i/100), fmt.Sprint(i, f.extension))
			check(os.MkdirAll(filepath.Dir(path), 0o755))
			size += f.write(w, path)
		}
		return size
	})
}

func (f files) write(w *writer, path string) (size int64) {
	file := must(os.Create(path))
	out := bufio.NewWriter(file)
	for next := int64(0); size < f.size || next < f.size; {
		secret := ""
		if size >= next {
			secret, next = w.secret(0), next+1e6
		}
		size += int64(must(out.WriteString(f.line(w, secret) + "\n")))
	}
	check(out.Flush())
	check(file.Close())
	return size
}

func writeFile(path, content string) string {
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func shell(line string) {
	if out, err := exec.Command("sh", "-c", line).CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, out)
	}
}
