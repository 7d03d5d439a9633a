package main

import (
	"encoding/binary"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// prose is real text from this machine, read when it is first needed.
type prose struct {
	// english comes from the comments and Markdown of the Go distribution, the rest from the
	// translations of installed programs.
	english, mixed, japanese, russian func() []string
}

func newProse() *prose {
	root := strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))
	translated := func(fallback string, languages ...string) func() []string {
		return sync.OnceValue(func() []string { return translations(fallback, languages) })
	}
	const japanese, russian = "設定ファイルを読み込めなかったため、既定の値で処理を続けます。", "Не удалось прочитать файл настроек, поэтому взяты значения по умолчанию."
	return &prose{
		english:  sync.OnceValue(func() []string { return paragraphs(root) }),
		mixed:    translated(japanese+russian, "de", "es", "fr", "ja", "ko", "pt_BR", "ru", "zh_CN"),
		japanese: translated(japanese, "ja"),
		russian:  translated(russian, "ru"),
	}
}

func paragraphs(root string) []string {
	var found []string
	check(filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
		extension := filepath.Ext(path)
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case !entry.Type().IsRegular() || extension != ".go" && extension != ".md":
			return nil
		}
		text := string(must(os.ReadFile(path)))
		if extension == ".go" {
			text = comments(text)
		}
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			if paragraph = strings.TrimSpace(paragraph); usable(paragraph) {
				found = append(found, strings.Clone(paragraph))
			}
		}
		return nil
	}))
	slices.Sort(found)
	return slices.Compact(found)
}

// comments keeps the text of line comments, and leaves every other line blank.
func comments(source string) string {
	var text strings.Builder
	for line := range strings.Lines(source) {
		if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok {
			text.WriteString(comment)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func translations(fallback string, languages []string) []string {
	var found []string
	for _, language := range languages {
		for _, path := range must(filepath.Glob("/usr/share/locale/" + language + "/LC_MESSAGES/*.mo")) {
			if catalog, err := os.ReadFile(path); err == nil {
				found = append(found, messages(catalog)...)
			}
		}
	}
	if len(found) == 0 {
		log.Printf("no translations for %v are installed; using one sentence, which is unlike real text", languages)
		return []string{fallback}
	}
	return found
}

// messages returns the translations in a little-endian gettext catalog, but for its header.
func messages(catalog []byte) (found []string) {
	word := func(offset int) int { return int(binary.LittleEndian.Uint32(catalog[offset:])) }
	if len(catalog) < 20 || word(0) != 0x950412de {
		return nil
	}
	for i := 1; i < word(8); i++ {
		entry := word(16) + 8*i
		if message := string(catalog[word(entry+4):][:word(entry)]); usable(message) {
			found = append(found, message)
		}
	}
	return found
}

func usable(text string) bool {
	return 60 <= len(text) && len(text) <= 2000 && utf8.ValidString(text) && !strings.Contains(text, "\x00")
}
