package storetest

import "testing"

// ASCIIURL is EmptyURL for a database such as initdb makes under the POSIX locale, which knows no letter past ASCII.
func ASCIIURL(t testing.TB) string {
	t.Helper()
	return create(t, "template0 ENCODING 'SQL_ASCII' LOCALE 'C'")
}
