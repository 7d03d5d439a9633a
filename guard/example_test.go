package guard_test

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/memsweep/memsweep/detectors"
	"github.com/memsweep/memsweep/guard"
)

// token has the form of a GitHub token.
var token = "ghp_" + strings.Repeat("A", 36)

// memories is a memory service whose steps print themselves.
type memories struct {
	guard   *guard.Guard
	claimed map[string]bool
}

func newMemories() *memories {
	g, err := guard.New(detectors.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	return &memories{guard: g, claimed: map[string]bool{}}
}

// remember is the one way into the store. The translator and the embedder are other people's
// services, so the guard comes before both.
func (m *memories) remember(write guard.Write) error {
	fmt.Println("guard")
	if err := m.guard.CheckWrite(write); err != nil {
		return err
	}
	fmt.Println("translate")
	fmt.Println("embed")
	fmt.Println("insert")
	return nil
}

// importFile claims a path so that it is imported once. A rejection releases the claim, or the
// corrected file would be taken for a duplicate.
func (m *memories) importFile(path, content string) error {
	if m.claimed[path] {
		fmt.Println("duplicate")
		return nil
	}
	m.claimed[path] = true
	err := m.remember(guard.Write{Content: content})
	if err != nil {
		fmt.Println("release")
		delete(m.claimed, path)
	}
	return err
}

func Example() {
	service := newMemories()
	for _, content := range []string{"CI deploys with " + token, "CI deploys with the token in the team vault"} {
		err := service.remember(guard.Write{Content: content})
		if rejection, ok := errors.AsType[*guard.Error](err); ok {
			fmt.Println(rejection.Code, rejection.Field, rejection.Detector == guard.GitHubToken)
		}
	}
	// Output:
	// guard
	// validation_failed content true
	// guard
	// translate
	// embed
	// insert
}

func Example_import() {
	service := newMemories()
	for _, content := range []string{"Push with " + token, "Push with your own token", "Push with your own token"} {
		if err := service.importFile("CLAUDE.md", content); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// guard
	// release
	// secret_content_rejected: content contains what looks like a secret (github-token, "ghp_AA…"). Say where the credential is kept, not what it is, and send the text again.
	// guard
	// translate
	// embed
	// insert
	// duplicate
}

func ExampleFilter() {
	candidates := []string{"Prefers tabs", "Logs in with " + token, "Works from Lisbon"}
	accepted, notes := guard.Filter(newMemories().guard, candidates, func(text string) guard.Write { return guard.Write{Content: text} })
	fmt.Printf("%q\n%.48s\n", accepted, notes[0])
	// Output:
	// ["Prefers tabs" "Works from Lisbon"]
	// item 1 skipped: secret_content_rejected: content
}

func ExampleGuard_Conceal() {
	result, found, err := newMemories().guard.Conceal([]byte(`{"memory": "CI deploys with ` + token + `"}`))
	fmt.Println(string(result), found, err)
	// Output: {"memory": "CI deploys with [[SECRET:GITHUB_TOKEN]]"} map[github-token:1] <nil>
}
