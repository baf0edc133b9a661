// Package envtest finds the outside programs that tests drive, and runs Node scripts.
//
// A test that lacks a program skips and says how to get it. In CI it fails, so that nothing goes untested there.
package envtest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Missing ends a test that cannot run here. The hint says how to get what it needs.
func Missing(t testing.TB, what, hint string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("needs %s: %s", what, hint)
	}
	t.Skipf("needs %s: %s", what, hint)
}

// Program returns the path of the first of the names that is installed, or ends the test as Missing does.
func Program(t testing.TB, hint string, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, names[0], hint)
	return ""
}

// Chromium returns the path of a browser for Playwright's executablePath.
func Chromium(t testing.TB) string {
	t.Helper()
	return Program(t, "install Chromium or Chrome (on Debian, apt install chromium)",
		"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
}

// Root returns the repository's top folder.
func Root(t testing.TB) string {
	t.Helper()
	module, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	require.NoError(t, err)
	return filepath.Dir(strings.TrimSpace(string(module)))
}

// NodeCommand prepares a script, which may import whatever the top-level package.json lists.
// The process is killed when the test ends.
func NodeCommand(t testing.TB, script string, args ...string) *exec.Cmd {
	t.Helper()
	node := Program(t, "install Node 20.19 or later, then run make test again", "node")
	if _, err := os.Stat(filepath.Join(Root(t), "node_modules")); err != nil {
		Missing(t, "the Node packages", "run make node_modules")
	}
	return exec.CommandContext(t.Context(), node, append([]string{script}, args...)...)
}

// Node runs a script to its end and returns its standard output. The test fails if the script does.
func Node(t testing.TB, script string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := NodeCommand(t, script, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s printed:\n%s%s", script, stdout, &stderr)
	return stdout
}
