package inspect_test

import (
	"bytes"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/detectors/loose"
	"github.com/memsweep/memsweep/detectors/strict"
	"github.com/memsweep/memsweep/internal/fake"
)

// goComments returns real prose: the comments of some of Go's own packages.
func goComments(t testing.TB) (prose []byte) {
	files, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", "[d-r]*", "*.go"))
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(source) {
			if comment, ok := bytes.CutPrefix(bytes.TrimLeft(line, "\t"), []byte("// ")); ok {
				prose = append(prose, comment...)
			}
		}
	}
	if len(prose) < 1<<20 {
		t.Fatal("Go's source is not installed")
	}
	return prose
}

// The two rule sets show what the providers' formats add to the core ones.
func BenchmarkProse(b *testing.B) {
	prose := goComments(b)
	var cells []detectors.Span
	for at := 0; at+500 < len(prose); at += 500 {
		cells = append(cells, detectors.Span{Start: at, End: at + 500})
	}
	core := slices.DeleteFunc(strict.Rules(), func(r detectors.Rule) bool { return !strict.IsCore(r.Name) })
	for i, formats := range [][]detectors.Rule{strict.Rules(), core} {
		engine, err := detectors.New(append(formats, loose.Rules()...))
		if err != nil {
			b.Fatal(err)
		}
		b.Run([]string{"all", "core"}[i], func(b *testing.B) {
			b.SetBytes(int64(len(prose)))
			var matches []detectors.Match
			for b.Loop() {
				matches = engine.FindEach(matches[:0], prose, cells)
			}
		})
	}
}

// awkward are templates whose repetition offers a candidate every few bytes.
var awkward = []string{
	"sk-", "sk-proj-", "eyJ", "eyJhbGciOiJ9eyJ.", "://", "://a:", "://{", "password=", "password ", "password='", "password is ",
	"token: ", "key_", "api key ", "bearer ", "パスワードは", "пароль ", " -p", "%41", `\u0041`, `\`, "Ａ", "a\u200b", "AKIA", "ghp_-", "xoxd-",
	"-----BEGIN «KEY»-----", "«KEY»", "«A4096»", "«b64:«A3000»»", "«H64» ", "[", `"`, "secret=(", "pypi-AgE", "@tcp(", "password=))))))))",
	`\u00e9 `, "Cookie: a=b; ", `password="\\\\`, "«A64»\n", "mysql -p",
}

// The speed at both sizes shows whether the cost is linear.
func BenchmarkAwkward(b *testing.B) {
	in := scanning(b)
	for _, template := range awkward {
		unit := fake.New(1).Expand(template)
		for _, size := range []int{256 << 10, 2 << 20} {
			text := []byte(strings.Repeat(unit, size/len(unit)))
			b.Run(template+"/"+strconv.Itoa(size>>10)+"K", func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					in.Text(nil, "", text)
				}
			})
		}
	}
}
