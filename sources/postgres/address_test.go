package postgres

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/memsweep/memsweep/internal/pgtest"
)

// spell fills in an address, so that none with a password is stored here.
func spell(template, password string) string {
	return strings.NewReplacer("<login>", "app:"+password, "<password>", password).Replace(template)
}

func TestIsAddress(t *testing.T) {
	for _, arg := range []string{
		"postgres://", "postgresql://h/db", "postgresql+psycopg://<login>@h/db", " 'POSTGRES://h'\n", "jdbc:postgresql:db",
		"host=h dbname=db", "dbname = db", "service=prod", "Server=h;Pwd=<password>", "DATABASE_URL=postgres://h",
		"postgress://h", "postgres:/h/db", "postgres//h/db", "postgres;//h", "mysql://h", "<login>@h/db",
	} {
		if arg = spell(arg, "x"); !IsAddress(arg) {
			t.Errorf("%q is not taken for an address", arg)
		}
	}
	for _, arg := range []string{"", "-", "memory.db", "postgres", "postgres.db", "pg/dump.sql", "node_modules/@types", "dt=2026/a.csv", "10:30.log"} {
		if IsAddress(arg) {
			t.Errorf("%q is taken for an address", arg)
		}
	}
}

func TestAddressesAsPeopleWriteThem(t *testing.T) {
	for _, dsn := range []string{
		"postgres://<login>@h/db", "postgresql+asyncpg://<login>@h:5432/db?ssl=require", "\"Postgres://<login>@h/db\"\r\n",
		"jdbc:postgresql://h/db?user=app&password=<password>&currentSchema=x", "host=h dbname=db user=app password = '<password>'",
		"postgres://<login>@h/db?gssencmode=disable&connection_limit=5&application_name=a@b",
	} {
		got, err := parseAddress(spell(dsn, "word"))
		if err != nil || got.String() != "postgres://app@h:5432/db" || got.config.Password != "word" || got.config.ConnectTimeout == 0 {
			t.Errorf("%s: got %v, %v", dsn, got, err)
		}
	}
}

func TestEveryHostIsShown(t *testing.T) {
	for _, dsn := range []string{"postgres://app@a:1,b:2/db", "postgres://app@[::1]:5432/db", "postgres://app@/db?host=/run/postgresql&port=5432"} {
		if got, err := parseAddress(dsn); err != nil || got.String() != dsn {
			t.Errorf("%s: got %v, %v", dsn, got, err)
		}
	}
}

func TestMistypedAddressesAreRefusedUnseen(t *testing.T) {
	for dsn, want := range map[string]error{
		" ":                                       errNoAddress,
		"mysql://<login>@h/db?sslmode=require":    errScheme,
		"postgres:/<login>@h/db?sslmode=require":  errScheme,
		"Host=h;Password=<password>":              errScheme,
		"postgres://<login>@tail@h/db":            errAmbiguous,
		"postgres://<login>/tail@h/db":            errAmbiguous,
		"postgres://<login>/a?b=c@h/db":           errAmbiguous,
		"postgres://<login>/a?user=c@h/db":        errAmbiguous,
		"postgres://h:5432?password=<password>@x": errAmbiguous,
		"postgres://h/db&password=<password>":     errAmbiguous,
		"host=h user= password=<password>":        errAmbiguous,
		"host=h;password=<password>":              errAmbiguous,
		"dbname=postgres://<login>@h/db":          errAmbiguous,
		"postgres://<login>%zz@h/db":              errSyntax,
		"host=h password = <password> port=x":     errSyntax,
		"host=h passwort=<password>":              errSetting,
		"hostaddr=127.0.0.1":                      errSetting,
		"postgres://h/db?sslmode=maybe":           errTLSFiles,
		"service=absent servicefile=/dev/null":    errService,
	} {
		if got, err := parseAddress(spell(dsn, "1234")); err != want { //nolint:errorlint // Wrapping could quote the address.
			t.Errorf("%s: got %v, %v, want %v", dsn, got, err, want)
		}
	}
}

func TestNoPartOfAPasswordIsShown(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"@", "/", "?", "#", ":", "&", "=", "%", " ", ",", "'", "[", "]", "777", "QQQ", "user=", "host="})
	rapid.Check(t, func(t *rapid.T) {
		password := strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "password"), "")
		got, err := parseAddress(spell("postgres://<login>@h/db", password))
		if err == nil && got.String() != "postgres://app@h:5432/db" {
			t.Fatalf("shown as %s", got)
		}
	})
}

func TestRemoteServersShouldBeVerified(t *testing.T) {
	for dsn, want := range map[string]bool{
		"host=db.example": true, "host=db.example sslmode=require": true, "host=db.example sslmode=disable": true,
		"host=db.example sslmode=verify-full": false, "host=localhost": false, "host=::1": false, "host=/run/postgresql": false,
	} {
		if got, err := parseAddress(dsn); err != nil || got.unverified() != want {
			t.Errorf("%s: got %v, want unverified to be %t", dsn, err, want)
		}
	}
}

func TestEnvironmentAndPasswordFile(t *testing.T) {
	db := database(t, smallTable)
	db.Exec(t, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s' IN ROLE pg_read_all_data", db.Name, db.Password))
	file := filepath.Join(t.TempDir(), "pgpass")
	if err := os.WriteFile(file, fmt.Appendf(nil, "127.0.0.1:%d:%s:%[2]s:%s\n", db.Port, db.Name, db.Password), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{"PGHOST": "127.0.0.1", "PGPORT": fmt.Sprint(db.Port), "PGUSER": db.Name, "PGPASSFILE": file} {
		t.Setenv(name, value)
	}
	new(recorder).read(t, "postgres://").wantRows(t, "small", "1|kept")
	new(recorder).read(t, "").wantFailure(t, "", "empty")
}

func TestConnectionFailures(t *testing.T) {
	t.Parallel()
	db := cluster.Admin()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	wrong, missing, mute := db, db, db
	wrong.Password, missing.Name, mute.Port = db.Password+"x", "absent", silent.Addr().(*net.TCPAddr).Port
	for reason, dsn := range map[string]string{
		"rejected the user name or password": wrong.URL(),
		"database does not exist":            missing.URL(),
		"did not answer in time":             mute.URL() + "?connect_timeout=1",
		"no server is listening":             "host=" + t.TempDir(),
		"does not offer TLS":                 db.URL() + "?sslmode=require",
		"required authentication":            db.URL() + "?require_auth=md5",
		"target_session_attrs":               db.URL() + "?target_session_attrs=standby",
		"refused the connection":             db.URL() + "?options=-cwork_mem%3D" + db.Password, // The server quotes the value.
	} {
		got := new(recorder).read(t, dsn)
		if got.wantFailure(t, "", reason); strings.Contains(got.text(), db.Password) {
			t.Errorf("the password is shown in %s", got.text())
		}
	}
}

func TestNoConnectionFree(t *testing.T) {
	t.Parallel()
	read(t, cluster.Admin().Role(t, "CONNECTION LIMIT 0")).wantFailure(t, "", "no connection free")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	secure := pgtest.New(t)
	certificate, db := secure.EnableTLS(t), secure.Admin()
	db.Exec(t, bigTable)
	new(recorder).read(t, db.URL()+"?sslmode=verify-full&sslrootcert="+certificate).wantBig(t)
	new(recorder).read(t, db.URL()+"?sslmode=verify-full").wantFailure(t, "", "certificate could not be verified")
}
