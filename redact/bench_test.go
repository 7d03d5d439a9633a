package redact

import (
	"bytes"
	"fmt"
	goparser "go/parser"
	"go/token"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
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

// goComments is real prose, with its share of lists, numbers and code: the comments of Go's library.
func goComments(b *testing.B) (paragraphs []string) {
	root, err := exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(string(bytes.TrimSpace(root)), "src", "*", "*.go"))
	for _, name := range files {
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

func BenchmarkMask(b *testing.B) {
	r, comments := personal(b), goComments(b)
	for _, size := range []int{1 << 20, 10 << 20} {
		for _, input := range []struct {
			name string
			text []byte
		}{
			{"prose", proseText(comments, size)},
			{"japanese", bytes.Repeat([]byte("十一月三日の作業は、キャッシュが温まっていなかったため、2回失敗しました。\n"), size/110)},
			{"json", rows(jsonRow, size)},
			{"csv", append([]byte("id,name,email,phone,address,plan,joined,note\n"), rows(csvRow, size)...)},
		} {
			b.Run(fmt.Sprintf("%s/%dMB", input.name, size>>20), func(b *testing.B) {
				b.SetBytes(int64(len(input.text)))
				for b.Loop() {
					if _, _, err := r.NewVault(nil).Mask(input.text); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkFullVault leaves room only for the addresses in the prose.
func BenchmarkFullVault(b *testing.B) {
	v := personal(b).NewVault(nil)
	const rowSize, spare = 200, 1000
	for line := range bytes.Lines(rows(jsonRow, MaxValues/4*rowSize*5/4)) {
		if v.valueRoom > spare {
			mask(b, v, string(line))
		}
	}
	for name, text := range map[string][]byte{"prose": proseText(goComments(b), 1<<20), "json": rows(jsonRow, 1<<20)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, _, err := v.Mask(text); err != nil {
					b.Fatal(err)
				}
			}
		})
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
