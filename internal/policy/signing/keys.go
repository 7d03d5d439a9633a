package signing

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"aead.dev/minisign"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Generate writes a new key pair, replacing no file. A password, if any, encrypts the secret key.
func Generate(secretPath, publicPath, password string) (minisign.PublicKey, error) {
	public, secret, err := minisign.GenerateKey(nil)
	if err != nil {
		return public, err
	}
	secretText, err := secret.MarshalText()
	if password != "" {
		secretText, err = minisign.EncryptKey(password, secret)
	}
	if err != nil {
		return public, err
	}
	publicText, _ := public.MarshalText() // It never fails.
	if err := create(secretPath, append(secretText, '\n')); err != nil {
		return public, err
	}
	if err := create(publicPath, append(publicText, '\n')); err != nil {
		return public, errors.Join(err, os.Remove(secretPath))
	}
	return public, nil
}

// ReadSecretKey reads a secret key, and asks for the password only if the key is encrypted.
func ReadSecretKey(path string, password func() (string, error)) (minisign.PrivateKey, error) {
	var key minisign.PrivateKey
	text, err := readText(path)
	if err != nil {
		return key, fmt.Errorf("cannot read the secret key (%w); name its file with --key, or run: mcp-guard policy keygen", err)
	}
	if !minisign.IsEncrypted(text) {
		if key.UnmarshalText(text) != nil {
			return key, fmt.Errorf("%s is not a minisign secret key; give the .key file that keygen wrote", path)
		}
		return key, nil
	}
	phrase, err := password()
	if err != nil {
		return key, err
	}
	if key, err = minisign.DecryptKey(phrase, text); err != nil {
		return key, fmt.Errorf("the password does not open %s; try again", path)
	}
	return key, nil
}

func readPublicKey(fileOrKey string) (minisign.PublicKey, error) {
	var key minisign.PublicKey
	if key.UnmarshalText([]byte(fileOrKey)) == nil {
		return key, nil
	}
	text, err := readText(fileOrKey)
	if err != nil {
		return key, fmt.Errorf("cannot read the public key (%w); give the .pub file that keygen wrote, or the key in it", err)
	}
	if key.UnmarshalText(text) != nil {
		return key, fmt.Errorf("%s is not a minisign public key; give the .pub file that keygen wrote", fileOrKey)
	}
	return key, nil
}

// readText reads a key or a signature, however an editor saved it. An error leaves out the path,
// which may be a secret key given in place of its file.
func readText(path string) ([]byte, error) {
	const longest = 16 << 10
	var text []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(transform.NewReader(io.LimitReader(file, longest), unicode.BOMOverride(transform.Nop)))
	}
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		err = fault.Err
	}
	return bytes.TrimSpace(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))), err
}

// keyID writes a key's id as minisign does.
func keyID(id uint64) string { return fmt.Sprintf("%016X", id) }

// create writes a private file that must not exist yet.
func create(path string, data []byte) error {
	pending, err := os.CreateTemp(filepath.Dir(path), ".memsweep-*")
	if err != nil {
		return err
	}
	defer os.Remove(pending.Name())
	_, err = pending.Write(data)
	if err = errors.Join(err, pending.Sync(), pending.Close()); err != nil {
		return err
	}
	if err = os.Link(pending.Name(), path); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists and is left as it is; choose another name", path)
	}
	return err
}
