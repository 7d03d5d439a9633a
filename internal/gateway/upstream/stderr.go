package upstream

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/memsweep/memsweep/internal/gateway/wire"
)

const (
	// maxStderrLine bounds what is held back for masking. A longer line is dropped: cutting it could cut a secret.
	maxStderrLine = 1 << 20
	// A burst of lines ends after a pause of burstPause, or once it has lasted for maxBurst.
	burstPause, maxBurst = 20 * time.Millisecond, time.Second
)

// readStderr passes on lines in the bursts in which they come, since the key or the header that
// makes a value personal may stand on an earlier line.
func readStderr(stderr io.Reader, emit func(burst string)) {
	lines := make(chan string)
	go readLines(stderr, lines)
	for first := range lines {
		burst, began := []byte(first), time.Now()
		for more := true; more && len(burst) < maxStderrLine && time.Since(began) < maxBurst; {
			var line string
			select {
			case line, more = <-lines:
			case <-time.After(burstPause):
				more = false
			}
			burst = append(burst, line...)
		}
		emit(string(burst))
	}
}

// readLines passes only the first line of a private key, since the others cannot be recognised one by one.
func readLines(stderr io.Reader, lines chan<- string) {
	defer close(lines)
	const maxKeyLines = 200
	reader, keyLines := bufio.NewReader(stderr), 0
	for {
		line, err := wire.ReadLine(nil, reader, maxStderrLine)
		if _, long := errors.AsType[*wire.BadMessage](err); long {
			lines <- "(a line of more than 1 MiB was dropped)\n"
			continue
		}
		text := strings.TrimRight(string(line), "\r\n")
		if text != "" && keyLines == 0 {
			lines <- text + "\n"
		}
		keyLines = max(keyLines-1, 0)
		if begin, end := strings.LastIndex(text, "-----BEGIN"), strings.LastIndex(text, "-----END"); end > begin {
			keyLines = 0
		} else if begin >= 0 && strings.Contains(text[begin:], "PRIVATE") {
			keyLines = maxKeyLines
		}
		if err != nil {
			return
		}
	}
}
