package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const connectTimeout = 10 * time.Second

// IsAddress reports whether an argument that names no existing file is a Postgres address, or a
// try at one. Such an argument may hold a password, so it must go to [New] and never be printed.
func IsAddress(arg string) bool {
	const (
		anyURL   = `:/[/\\]|:.*@`
		scheme   = `^(jdbc:|(postg|pg|psql)[\w+]*(:|;/|//))`
		keywords = `(^|[\s;?&])(host|hostaddr|server|port|dbname|database|user|username|service|sslmode)\s*=|(password|pwd)\s*=`
	)
	return regexp.MustCompile(`(?is)` + anyURL + `|` + scheme + `|` + keywords).MatchString(unwrap(arg))
}

// unwrap removes the space and quotation marks that env files and secret stores leave around a value.
func unwrap(dsn string) string {
	dsn = strings.TrimSpace(dsn)
	if last := len(dsn) - 1; last > 0 && dsn[0] == dsn[last] && strings.ContainsRune(`"'`, rune(dsn[0])) {
		return dsn[1:last]
	}
	return dsn
}

// No error about an address quotes it: in a mistyped one, any part may be the password.
var (
	errNoAddress = errors.New("the Postgres address is empty; give one such as postgres://user@host/database")
	errScheme    = errors.New("this is not a Postgres address; start it with postgres://, or give a file by its path")
	errSyntax    = errors.New("the Postgres address or a PG variable is malformed; check the port and the settings, and percent-encode the password or pass it in PGPASSWORD")
	errTLSFiles  = errors.New("the TLS settings of the Postgres address are unusable; check sslmode, and the files in sslrootcert, sslcert and sslkey")
	errService   = errors.New("the Postgres service was not found; check its name and the service file")
	errAmbiguous = errors.New("part of the password seems to have run into the rest of the Postgres address; percent-encode it or pass it in PGPASSWORD")
	errSetting   = errors.New("the Postgres address has an unknown setting; keep to those of psql, such as host, port, dbname, user and sslmode")
)

// ignoredSettings are those of ORMs and other drivers that choose neither the server nor the
// protection of the connection. The server would refuse most of them.
const ignoredSettings = `schema currentschema search_path pgbouncer supa connection_limit pool_timeout socket_timeout
	statement_cache_size prepared_statement_cache_size prepare_threshold preparethreshold default_query_exec_mode
	pool pool_size pool_max_conns pool_min_conns max_idle_connection_lifetime max_connection_lifetime
	keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout sslcompression uselibpqcompat
	applicationname fallback_application_name client_encoding encoding charset timezone serverversion
	statement_timeout lock_timeout idle_in_transaction_session_timeout`

// address is a parsed connection string, completed from the environment.
type address struct {
	config *pgconn.Config
	// ignored names the settings that were dropped.
	ignored []string
}

func parseAddress(dsn string) (*address, error) {
	dsn, err := normalize(unwrap(dsn))
	if err != nil {
		return nil, err
	}
	config, err := parseConfig(dsn)
	if err != nil {
		return nil, err
	}
	a := &address{config: config}
	if a.ambiguous() {
		return nil, errAmbiguous
	}
	for _, key := range slices.Sorted(maps.Keys(config.RuntimeParams)) {
		switch {
		case key == "application_name", key == "options":
		case key == "gssencmode" && config.RuntimeParams[key] != "require",
			slices.Contains(strings.Fields(ignoredSettings), strings.ToLower(key)):
			delete(config.RuntimeParams, key)
			a.ignored = append(a.ignored, key)
		default:
			return nil, errSetting
		}
	}
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "memsweep")
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	return a, nil
}

// normalize rewrites the schemes of ORMs and refuses all others, which the driver would take for
// a setting and send to the default host.
func normalize(dsn string) (string, error) {
	scheme := regexp.MustCompile(`(?i)^(jdbc:)?(postgres|postgresql|postgis|pgsql|psql|pg)(\+\w+)?://`).FindString(dsn)
	switch {
	case dsn == "":
		return "", errNoAddress
	case scheme != "":
		return "postgres://" + dsn[len(scheme):], nil
	case regexp.MustCompile(`^[a-z_]+\s*=`).MatchString(dsn):
		return dsn, nil
	}
	return "", errScheme
}

func parseConfig(dsn string) (*pgconn.Config, error) {
	config, err := pgconn.ParseConfig(dsn)
	if err == nil && config.RuntimeParams["ssl"] != "" { // asyncpg's name for sslmode
		mode := config.RuntimeParams["ssl"]
		dsn = withSetting(dsn, "sslmode", strings.NewReplacer("false", "disable", "true", "require").Replace(mode))
		config, err = pgconn.ParseConfig(dsn)
	}
	if err == nil && config.Database == "" { // As in psql, this default counts when .pgpass is searched.
		config, err = pgconn.ParseConfig(withSetting(dsn, "dbname", config.User))
	}
	switch {
	case err == nil:
		delete(config.RuntimeParams, "ssl")
		return config, nil
	case strings.Contains(err.Error(), "failed to configure TLS"):
		return nil, errTLSFiles
	case strings.Contains(err.Error(), "failed to read service"):
		return nil, errService
	}
	return nil, errSyntax
}

func withSetting(dsn, key, value string) string {
	rest, isURL := strings.CutPrefix(dsn, "postgres://")
	if !isURL {
		return fmt.Sprintf("%s %s='%s'", dsn, key, strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value))
	}
	separator := "?"
	if strings.Contains(rest[strings.IndexAny(rest, "@/")+1:], "?") {
		dsn, separator = strings.TrimSuffix(dsn, "&"), "&"
	}
	return dsn + separator + key + "=" + url.PathEscape(value)
}

// ambiguous reports whether a part that would be printed, or sent in the clear, looks like a
// piece of a password that was not escaped or not set apart.
func (a *address) ambiguous() bool {
	parts := []string{a.config.Host, a.config.Database}
	for _, fallback := range a.config.Fallbacks {
		parts = append(parts, fallback.Host)
	}
	for key, value := range a.config.RuntimeParams {
		if key != "application_name" {
			parts = append(parts, key, value)
		}
	}
	public := strings.Join(parts, " ")
	labelled := regexp.MustCompile(`(?i)(password|pwd)\s*=`)
	return strings.Contains(public, "@") || strings.ContainsAny(a.config.User, "?:/") ||
		labelled.MatchString(public+" "+a.config.User+" "+a.config.Password)
}

// String is the address as resolved, without the password.
func (a *address) String() string {
	shown := url.URL{Scheme: "postgres", User: url.User(a.config.User), Path: "/" + a.config.Database}
	if strings.HasPrefix(a.config.Host, "/") {
		shown.RawQuery = "host=" + a.config.Host + "&port=" + strconv.Itoa(int(a.config.Port))
		return shown.String()
	}
	_, first := pgconn.NetworkAddress(a.config.Host, a.config.Port)
	hosts := []string{first}
	for _, fallback := range a.config.Fallbacks {
		_, next := pgconn.NetworkAddress(fallback.Host, fallback.Port)
		hosts = append(hosts, next)
	}
	shown.Host = strings.Join(slices.Compact(hosts), ",")
	return shown.String()
}

// unverified reports whether the connection leaves this machine without proof of who answers.
func (a *address) unverified() bool {
	host, tls := a.config.Host, a.config.TLSConfig
	local := host == "localhost" || strings.HasPrefix(host, "/") || net.ParseIP(host).IsLoopback()
	return !local && (tls == nil || tls.InsecureSkipVerify && tls.VerifyPeerCertificate == nil)
}
