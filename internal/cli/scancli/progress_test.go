package scancli

import (
	"bufio"
	"io"
	"regexp"
	"testing"
)

func TestProgress(t *testing.T) {
	screen, terminal := io.Pipe()
	lines := bufio.NewReader(screen)
	bar := startProgress(terminal)
	for _, step := range []struct {
		done, total int64
		want        string
	}{
		{10e6, 100e6, `10% `},
		{25e6, 100e6, `25% .*B/s.*\[\w+:\w+\]`},
		{200e6, 200e6, `^[^%]*200 MB`},
		{300e6, 400e6, `75% `},
	} {
		bar.update(step.done, step.total)
		for line, tries := "", 0; !regexp.MustCompile(step.want).MatchString(line); tries++ {
			if line, _ = lines.ReadString('\r'); tries > 30 {
				t.Fatalf("got %q, want %s", line, step.want)
			}
		}
	}
	screen.Close()
	bar.stop()
}
