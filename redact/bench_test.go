package redact

import (
	"bytes"
	"fmt"
	goparser "go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// surname spells a number as a word, so that each number is another person.
func surname(n int) string {
	word := []byte{byte('A' + n%26)}
	for n = n/26 + 1000; n > 0; n /= 26 {
		word = append(word, byte('a'+n%26))
	}
	return string(word)
}

func goSource(b *testing.B, pattern string) []string {
	root, err := exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(string(bytes.TrimSpace(root)), "src", pattern))
	if len(files) == 0 {
		b.Fatalf("Go's source has no %s", pattern)
	}
	return files
}

// book is plain prose: Newton's Opticks, which comes with Go.
func book(b *testing.B) []string {
	text, err := os.ReadFile(goSource(b, "testdata/*Opticks.txt")[0])
	if err != nil {
		b.Fatal(err)
	}
	return strings.SplitAfter(string(text), "\n\n")
}

// goComments is technical prose, with its share of lists, numbers and code.
func goComments(b *testing.B) (paragraphs []string) {
	for _, name := range goSource(b, "*/*.go") {
		file, err := goparser.ParseFile(token.NewFileSet(), name, nil, goparser.ParseComments)
		if err != nil {
			b.Fatal(err)
		}
		for _, comment := range file.Comments {
			paragraphs = append(paragraphs, comment.Text())
		}
	}
	return paragraphs
}

// proseText has a personal value about every 4 KB.
func proseText(paragraphs []string, size int) (text []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for hits := 0; len(text) < size; {
		if text = append(text, paragraphs[random.IntN(len(paragraphs))]...); len(text) > hits<<12 {
			text = fmt.Appendf(text, "Ask Ann %s at user%d@example.com.\n", surname(hits), hits%1000)
			hits++
		}
	}
	return text
}

// rows has another person in each row, and so four new values.
func rows(format string, size int) (text []byte) {
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, format, i, surname(i), 1000+i/10000, i%10000, 1+i%99)
	}
	return text
}

const (
	jsonRow = `{"id":%d,"name":"Ann %s","email":"ann.%[2]s@example.com","phone":"090-%d-%04d","address":"%d %[2]s Street, Wick",` +
		`"plan":"silver","joined":"2024-02-11","note":"Ann %[2]s prefers mornings"}` + "\n"
	csvRow = "%d,Ann %s,ann.%[2]s@example.com,090-%d-%04d,\"%d %[2]s Street, Wick\",silver,2024-02-11,Ann %[2]s prefers mornings\n"
)

type input struct {
	name string
	text []byte
}

func (in input) time(b *testing.B, vault func() *Vault) {
	b.SetBytes(int64(len(in.text)))
	for b.Loop() {
		if _, _, err := vault().Mask(in.text); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkMask(b *testing.B) {
	r, comments := personal(b), goComments(b)
	for _, size := range []int{1 << 20, 10 << 20} {
		for _, in := range []input{
			{"book", proseText(book(b), size)},
			{"comments", proseText(comments, size)},
			{"japanese", bytes.Repeat([]byte("十一月三日の作業は、キャッシュが温まっていなかったため、2回失敗しました。\n"), size/110)},
			{"json", rows(jsonRow, size)},
			{"csv", append([]byte("id,name,email,phone,address,plan,joined,note\n"), rows(csvRow, size)...)},
		} {
			b.Run(fmt.Sprintf("%s/%dMB", in.name, size>>20), func(b *testing.B) { in.time(b, func() *Vault { return r.NewVault(nil) }) })
		}
	}
}

// fullVault has names and addresses of every initial, so that no word of prose is ruled out by its
// first letter. It has room for so many values more.
func fullVault(b *testing.B, room int) *Vault {
	v, random := personal(b).NewVault(nil), rand.New(rand.NewPCG(3, 4))
	name := func() (word []byte) {
		for range 2 + random.IntN(2) {
			word = append(word, "BCDFGHJKLMNPRSTVWYZ"[random.IntN(19)], "AEIOU"[random.IntN(5)])
		}
		return append(word[:1], bytes.ToLower(word[1:])...)
	}
	for i := 0; v.valueRoom() > room; i++ {
		first, last := name(), name()
		mask(b, v, fmt.Sprintf(`{"name":"%s %s","email":"%s.%s@example.com","phone":"080-%d-%04d","address":"%d %s Street"}`,
			first, last, bytes.ToLower(first), bytes.ToLower(last), 1000+i/10000, i%10000, i%999, name()))
	}
	return v
}

// BenchmarkFullVault leaves room only for the values of its inputs.
func BenchmarkFullVault(b *testing.B) {
	const size, room = 1 << 20, 24_000
	v := fullVault(b, room)
	for _, in := range []input{{"book", proseText(book(b), size)}, {"comments", proseText(goComments(b), size)}, {"json", rows(jsonRow, size)}} {
		b.Run(in.name, func(b *testing.B) { in.time(b, func() *Vault { return v }) })
	}
}

func BenchmarkSmallResult(b *testing.B) {
	v, text := personal(b).NewVault(nil), rows(jsonRow, 1)
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := v.Mask(text); err != nil {
			b.Fatal(err)
		}
	}
}
