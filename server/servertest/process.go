package servertest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store/storetest"
)

// patience is how long a test waits for something that should take a moment, on a machine that may be busy.
const patience = time.Minute

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(5 * time.Millisecond) {
		require.False(t, time.Now().After(deadline), "still waiting for %s", what)
	}
}

var build = sync.OnceValues(func() (string, error) {
	dir, err := os.MkdirTemp("", "docket-bin-")
	if err != nil {
		return "", err
	}
	storetest.AtExit(func() error { return os.RemoveAll(dir) })
	args := []string{"build", "-ldflags=-w", "-o", dir}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "github.com/docket/docket/server/cmd/docket")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return filepath.Join(dir, "docket"), nil
})

// Binary builds docket, once for each test binary, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	require.NoError(t, err)
	return path
}

// Process is docket running as a process of its own.
type Process struct {
	Endpoint

	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

// Launch starts docket and does not wait for it. Unless args say otherwise it has a free port, Secret and an
// empty data folder; the developer's own DOCKET_* variables do not reach it. It is stopped when the test ends.
func Launch(t testing.TB, args ...string) *Process {
	t.Helper()
	return LaunchCommand(t, exec.Command(Binary(t), args...))
}

// LaunchCommand is Launch for a test that chooses the binary, the input or further variables.
func LaunchCommand(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "DOCKET_") && !strings.HasPrefix(variable, "DOCKET_POSTGRES_BIN=")
	})
	cmd.Env = slices.Concat(inherited, []string{
		"DOCKET_LISTEN=127.0.0.1:0", "DOCKET_AUTH_SECRET=" + Secret, "DOCKET_TRACKER_SECRET=" + Secret, "DOCKET_DATA_DIR=" + t.TempDir(),
	}, cmd.Env)
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	require.NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Wait reports the exit code.
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Signal(syscall.SIGTERM)
		defer p.Signal(syscall.SIGKILL)
		p.Wait()
		require.NotContains(t, p.Stderr(), "DATA RACE")
		if log := requestLine.ReplaceAllString(p.Stderr(), ""); t.Failed() {
			t.Logf("the end of the log of %v, without its requests:\n%s", cmd.Args, log[max(0, len(log)-20_000):])
		}
	})
	return p
}

// Spawn runs `docket serve` with the given flags, and waits until it serves.
func Spawn(t testing.TB, flags ...string) *Process {
	t.Helper()
	return Launch(t, append([]string{"serve"}, flags...)...).Serving()
}

// Run runs a command that must succeed, and returns what it printed.
func Run(t testing.TB, args ...string) string {
	t.Helper()
	p := Launch(t, args...)
	require.Zero(t, p.Wait(), p.Stderr())
	return p.Stdout()
}

// RunFailing runs a command that must fail, and returns what it complained of.
func RunFailing(t testing.TB, args ...string) string {
	t.Helper()
	p := Launch(t, args...)
	require.Positive(t, p.Wait(), p.Stdout())
	return p.Stderr()
}

var (
	announcement = regexp.MustCompile(`Docket is serving (http://\S+)/graphql`)
	requestLine  = regexp.MustCompile(`.* msg=request .*\n`)
)

// Serving waits until the process says where it serves, and sets Base.
func (p *Process) Serving() *Process {
	p.t.Helper()
	Eventually(p.t, "the server to start", func() bool {
		if found := announcement.FindStringSubmatch(p.Stdout()); found != nil {
			p.Base = found[1]
			return true
		}
		require.False(p.t, p.ended(), "the server exited")
		return false
	})
	return p
}

// Signal signals the process, unless it has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Kill is kill -9, and waits for the end.
func (p *Process) Kill() {
	p.t.Helper()
	p.Signal(syscall.SIGKILL)
	p.Wait()
}

// Stop sends SIGTERM, and requires a clean exit.
func (p *Process) Stop() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	require.Zero(p.t, p.Wait())
}

// Wait returns the exit code, or -1 where a signal ended the process.
func (p *Process) Wait() int {
	p.t.Helper()
	Eventually(p.t, "docket to exit", p.ended)
	return p.cmd.ProcessState.ExitCode()
}

func (p *Process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Stdout returns what the process has printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns the process's log so far.
func (p *Process) Stderr() string { return p.stderr.String() }

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(b)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
