package pgtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"path/filepath"
	"testing"
	"time"

	"github.com/memsweep/memsweep/internal/fake"
)

// EnableTLS makes the cluster offer TLS, and returns the path of its self-signed certificate.
func (c *Cluster) EnableTLS(t testing.TB) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	check(t, c.write("data/server.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))))
	check(t, c.write("data/server.key", string(pem.EncodeToMemory(&pem.Block{Type: fake.New(0).Expand("«KEY»"), Bytes: encodedKey}))))
	c.Admin().Exec(t, "ALTER SYSTEM SET ssl = on")
	c.Admin().Exec(t, "SELECT pg_reload_conf()")
	c.Admin().Await(t, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
	return filepath.Join(c.folder, "data", "server.crt")
}
