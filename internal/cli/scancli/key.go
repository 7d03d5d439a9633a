package scancli

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/memsweep/memsweep/report"
)

// shortKey is the length below which a key given by the user could be guessed.
const shortKey = 16

// loadKey returns the key of the fingerprints, and a note for the owner if it has a weakness.
func loadKey(getenv func(string) string) (key *report.Key, note string) {
	// Trimming makes a key file, and a variable that was filled from it, the same key.
	if secret := strings.TrimSpace(getenv("MEMSWEEP_KEY")); secret != "" {
		if len(secret) < shortKey {
			note = "MEMSWEEP_KEY is short, and whoever guesses it can test values against the fingerprints; use 16 or more random characters"
		}
		return report.NewKey(secret), note
	}
	secret, err := storedKey()
	if err != nil {
		return report.RandomKey(), "this run used a throwaway key, so its report cannot be a baseline or be merged; set MEMSWEEP_KEY (" + err.Error() + ")"
	}
	return report.NewKey(secret), ""
}

func storedKey() (string, error) {
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, "memsweep", "key")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createKey(path); err == nil {
			data, err = os.ReadFile(path)
		}
	}
	secret := strings.TrimSpace(string(data))
	if err == nil && secret == "" {
		err = errors.New(path + " is empty")
	}
	return secret, err
}

// createKey links a whole file into place, so that runs which start together agree on one key.
func createKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".key")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(rand.Text() + rand.Text() + "\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Link(file.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
