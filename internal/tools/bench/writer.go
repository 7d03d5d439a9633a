package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/memsweep/memsweep/internal/fake"
)

var formats = []struct{ detector, template string }{
	{"github-token", "ghp_«A36»"},
	{"aws-access-key-id", "AKIA«U16»"},
	{"slack-token", "xoxb-«D12»-«D13»-«A24»"},
	{"jwt", "«JWT»"},
	{"url-credentials", "postgres://app:«A18»@db.internal/main"},
	{"anthropic-api-key", "sk-ant-api03-«B93»AA"},
	{"openai-api-key", "sk-proj-«B74»T3BlbkFJ«B74»"},
	{"stripe-api-key", "sk_live_«A24»"},
	{"google-api-key", "AIzaSy«B33»"},
	{"pem-private-key", "-----BEGIN RSA «KEY»-----\n«PEM»\n-----END RSA «KEY»-----"},
}

// writer makes up content, the same each time. Secrets are drawn apart from the text, so that
// planting them changes nothing else.
type writer struct {
	*prose
	random *rand.Rand
	noise  *rand.ChaCha8
	fakes  *fake.Source
}

func (b *bench) newWriter() *writer {
	noise := rand.NewChaCha8([32]byte{})
	return &writer{b.prose, rand.New(noise), noise, fake.New(1)}
}

// secret is a sentence with a credential in the nth format.
func (w *writer) secret(n int) string {
	return " Staging takes " + w.fakes.Expand(formats[n%len(formats)].template) + " until Friday."
}

func (w *writer) pick(texts []string, count int, separator string) string {
	picked := make([]string, count)
	for i := range picked {
		picked[i] = texts[w.random.IntN(len(texts))]
	}
	return strings.Join(picked, separator)
}

func (w *writer) bytes(size int) []byte {
	data := make([]byte, size)
	must(w.noise.Read(data))
	return data
}

// Each of the following makes one value that ends in a secret, or in nothing.

func (w *writer) note(secret string) string {
	return w.pick(w.english(), 1+w.random.IntN(5), "\n\n") + secret
}

func (w *writer) phrase(secret string) string {
	return strings.ToValidUTF8(w.pick(w.english(), 1, "")[:60], "") + secret
}

func (w *writer) japaneseNote(secret string) string { return w.pick(w.japanese(), 6, "") + secret }

func (w *writer) russianNote(secret string) string { return w.pick(w.russian(), 5, " ") + secret }

func (w *writer) book(secret string) string {
	var text strings.Builder
	for text.Len() < 10e6 {
		text.WriteString(w.note("\n\n"))
	}
	return text.String() + secret
}

// turn is a line of a transcript: a tool call with JSON inside a string, and its result.
func (w *writer) turn(secret string) string {
	arguments := fmt.Sprintf(`{"path":"src/part%d.go","note":%s}`, w.random.IntN(500), quoted(w.phrase("")))
	return fmt.Sprintf(`{"type":"assistant","uuid":"%x","timestamp":"2026-03-02T10:%02d:00Z","message":{"role":"assistant","content":[`+
		`{"type":"tool_use","id":"call_%x","name":"read","arguments":%s},{"type":"tool_result","content":%s}],"usage":{"input_tokens":%d}}}`,
		w.bytes(16), w.random.IntN(60), w.bytes(8), quoted(arguments), quoted(w.note(secret)), w.random.IntN(9000))
}

func (w *writer) image(secret string) string {
	picture := base64.StdEncoding.EncodeToString(append([]byte("\x89PNG\r\n\x1a\n"), w.bytes(150_000)...))
	return fmt.Sprintf(`{"url":"data:image/png;base64,%s","caption":%s}`, picture, quoted(w.phrase(secret)))
}

func (w *writer) checkpoint(secret string) string {
	packed := msgp.AppendArrayHeader(nil, 2)
	for _, content := range []string{w.phrase(""), w.note(secret)} {
		packed = msgp.AppendMapHeader(packed, 3)
		for _, text := range []string{"type", "human", "id", fmt.Sprintf("%x", w.bytes(16)), "content", content} {
			packed = msgp.AppendString(packed, text)
		}
	}
	return string(packed)
}

// record is what a client sends to be remembered.
func (w *writer) record(secret string) string {
	return fmt.Sprintf(`{"content":%s,"kind":"fact","source":{"client":"editor"}}`, quoted(w.note(secret)))
}

// contact is a record with personal data in it.
func (w *writer) contact(secret string) string {
	return w.record(fmt.Sprintf(" Ask user%d@example.org.%s", w.random.IntN(5000), secret))
}

func quoted(text string) []byte { return must(json.Marshal(text)) }
