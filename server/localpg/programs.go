package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

const oldestMajor = 15

// usualFolders are where Debian, Red Hat, Alpine, Homebrew and Postgres.app keep versions that are not on PATH.
var usualFolders = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

// downloads holds what to fetch for a cluster's major version, and for a new cluster under 0.
var downloads = map[int]embedded.PostgresVersion{
	0: embedded.V18, 15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18,
}

// installed is a folder of PostgreSQL's programs.
type installed struct {
	bin   string
	major int
}

// Clients returns the paths of a client program, such as pg_dump, that can serve the given major version,
// oldest first. There is at least one.
func Clients(ctx context.Context, bin, name string, major int) (paths []string, err error) {
	all := search(ctx, bin, account{}, name)
	slices.SortStableFunc(all, func(a, b installed) int { return a.major - b.major })
	for _, found := range all {
		if found.major >= major {
			paths = append(paths, filepath.Join(found.bin, name))
		}
	}
	if paths != nil {
		return paths, nil
	}
	bin, err = fetch(ctx, bin, major, account{})
	return []string{filepath.Join(bin, name)}, err
}

// findServer returns the folder of programs for a cluster's major version, or the newest where major is 0.
func findServer(ctx context.Context, bin string, major int, as account) (string, error) {
	var best installed
	for _, found := range search(ctx, bin, as, "postgres", "initdb", "pg_dump", "pg_restore") {
		if found.major > best.major && (found.major == major || major == 0 && found.major >= oldestMajor) {
			best = found
		}
	}
	if best.bin != "" {
		return best.bin, nil
	}
	return fetch(ctx, bin, major, as)
}

var versionOutput = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// search lists the folders that hold all of the programs, and whose first program the account can run.
func search(ctx context.Context, bin string, as account, programs ...string) []installed {
	var all []installed
	seen := map[string]bool{}
	for _, dir := range candidates(bin) {
		// A link on PATH leads to the whole installation, or else to Debian's wrapper, which picks versions of its own.
		first, err := filepath.EvalSymlinks(filepath.Join(dir, programs[0]))
		if err != nil || filepath.Base(first) != programs[0] {
			continue
		}
		dir, err := filepath.Abs(filepath.Dir(first))
		if err != nil || seen[dir] || !holds(dir, programs) {
			continue
		}
		seen[dir] = true
		output, _ := as.command(ctx, filepath.Join(dir, programs[0]), "--version").Output() // No version, no match.
		if version := versionOutput.FindSubmatch(output); version != nil {
			major, _ := strconv.Atoi(string(version[1]))
			all = append(all, installed{dir, major})
		}
	}
	return all
}

func candidates(bin string) []string {
	if bin != "" {
		return []string{bin}
	}
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range usualFolders {
		matches, _ := filepath.Glob(pattern) // The patterns are well formed.
		dirs = append(dirs, matches...)
	}
	return dirs
}

func holds(dir string, programs []string) bool {
	for _, program := range programs {
		if _, err := exec.LookPath(filepath.Join(dir, program)); err != nil {
			return false
		}
	}
	return true
}

// fetch downloads a checksummed build, once, unless the operator named a folder.
func fetch(ctx context.Context, bin string, major int, as account) (string, error) {
	wanted := fmt.Sprintf("PostgreSQL %d", major)
	if major == 0 {
		wanted = fmt.Sprintf("PostgreSQL %d or later", oldestMajor)
	}
	if bin != "" {
		return "", fmt.Errorf("DOCKET_POSTGRES_BIN: %s does not hold the programs of %s, or the database's user cannot run them", bin, wanted)
	}
	bin, err := download(ctx, major, as)
	if err != nil {
		return "", fmt.Errorf("%s is not installed, and downloading it failed (%w); install it with %s, or set DOCKET_POSTGRES_BIN or DOCKET_DATABASE_URL",
			wanted, err, installHint)
	}
	return bin, nil
}

func download(ctx context.Context, major int, as account) (string, error) {
	version, known := downloads[major]
	if !known {
		return "", errors.New("no build of that version is known")
	}
	var provider embedded.DownloadProvider
	if os.Geteuid() == 0 {
		provider.CacheDir = "/var/cache/docket" // Root's own cache is out of the database user's reach.
	}
	slog.InfoContext(ctx, "using a downloaded PostgreSQL, since none is installed", "version", version)
	got, err := provider.Acquire(ctx, embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	if as.other != nil {
		// The provider keeps its folders private, and they hold only a public download.
		err = exec.CommandContext(ctx, "chmod", "-R", "a+rX", provider.CacheDir).Run()
	}
	return filepath.Join(got.Dir, "bin"), errors.Join(err, got.Release())
}
