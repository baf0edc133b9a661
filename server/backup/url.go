package backup

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// urlParts splits a URL as libpq and pgx do, into scheme, user, its @, hosts with database, and settings.
// net/url would refuse some that they take, such as a password with # or a socket's folder as the host.
var urlParts = regexp.MustCompile(`^(postgres(?:ql)?://)(?:([^:@/]*)(?::[^@/]*)?(@))?([^@?]*)(?:\?(.*))?$`)

// CheckURL refuses a URL whose password would be misread, and then quoted in an error as a host, a database or a bad escape.
func CheckURL(address string) error {
	if _, err := url.PathUnescape(address); err != nil || !urlParts.MatchString(address) {
		return errors.New("DOCKET_DATABASE_URL must look like postgres://user:password@host:5432/database; " +
			"within a name or password, write @ as %40, / as %2F and % as %25")
	}
	return nil
}

// forClients returns a checked URL without its password, and without pgx's own settings, which libpq refuses.
func forClients(address string) string {
	settings := slices.DeleteFunc(strings.Split(urlParts.ReplaceAllString(address, "$5"), "&"), func(setting string) bool {
		return strings.HasPrefix(setting, "pool_") || strings.HasPrefix(setting, "password=")
	})
	return urlParts.ReplaceAllString(address, "$1$2$3$4?") + strings.Join(settings, "&")
}
