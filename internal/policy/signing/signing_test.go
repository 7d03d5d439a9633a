package signing

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"aead.dev/minisign"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// signedPolicy leaves a.key, a.pub and a signed policy.yaml in a new working folder.
func signedPolicy(t *testing.T, signed, expires time.Time) (minisign.PublicKey, minisign.PrivateKey) {
	t.Helper()
	t.Chdir(t.TempDir())
	public, err := Generate("a.key", "a.pub", "")
	must(t, err)
	secret, err := ReadSecretKey("a.key", nil)
	must(t, err)
	must(t, os.WriteFile("policy.yaml", []byte("version: 1\n"), 0o600))
	must(t, Sign("policy.yaml", secret, signed, expires))
	return public, secret
}

func edit(t *testing.T, path, from, to string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.ReplaceAll(data, []byte(from), []byte(to)), 0o600))
}

func TestTheSignatureStatesItsTimes(t *testing.T) {
	now := time.Now().UTC().Truncate(time.Second)
	public, _ := signedPolicy(t, now, now.Add(time.Hour))
	for _, path := range []string{"a.pub", "policy.yaml" + Extension} {
		edit(t, path, "\n", "\r\n")
		edit(t, path, "untrusted", "\ufeffuntrusted")
	}
	for _, key := range []string{"a.pub", public.String()} {
		p, signature, err := Load("policy.yaml", key)
		must(t, err)
		if want := (Signature{KeyID: keyID(public.ID()), Signed: now, Expires: now.Add(time.Hour)}); signature != want || p.Version != 1 {
			t.Errorf("got %+v", signature)
		}
	}
}

func TestAnExpiryCannotBeMoved(t *testing.T) {
	signedPolicy(t, time.Unix(1_000, 0), time.Unix(2_000, 0))
	if _, _, err := Load("policy.yaml", "a.pub"); err == nil || !strings.Contains(err.Error(), "expired at 1970-01-01T00:33:20Z") {
		t.Errorf("got %v", err)
	}
	edit(t, "policy.yaml"+Extension, "expires:2000", "expires:99999999999")
	if _, _, err := Load("policy.yaml", "a.pub"); err == nil || !strings.Contains(err.Error(), "altered") {
		t.Errorf("got %v", err)
	}
}

func TestMinisignsOlderFormIsAccepted(t *testing.T) {
	_, secret := signedPolicy(t, time.Now(), time.Time{})
	must(t, os.WriteFile("policy.yaml"+Extension, minisign.Sign(secret, []byte("version: 1\n")), 0o600))
	_, _, err := Load("policy.yaml", "a.pub")
	must(t, err)
}

func TestASecretKeyInPlaceOfItsFileIsNotShown(t *testing.T) {
	_, secret := signedPolicy(t, time.Now(), time.Time{})
	text, err := secret.MarshalText()
	must(t, err)
	_, key, _ := strings.Cut(string(text), "\n")
	_, signErr := ReadSecretKey(key, nil)
	_, _, loadErr := Load("policy.yaml", key)
	for _, err := range []error{signErr, loadErr} {
		if err == nil || strings.Contains(err.Error(), key[100:120]) {
			t.Errorf("got %v", err)
		}
	}
}
