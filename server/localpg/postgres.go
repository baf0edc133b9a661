package localpg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// fastShutdown ends the sessions, writes a checkpoint and exits.
const fastShutdown = syscall.SIGINT

// postgres runs PostgreSQL's programs on one folder.
type postgres struct {
	dir       folder
	bin       string
	as        account
	throwaway bool
}

// prepare finds the programs, clears what a killed server left, and makes the cluster if there is none.
func prepare(ctx context.Context, dir folder, cfg Config) (*postgres, error) {
	as, err := chooseAccount()
	if err != nil {
		return nil, err
	}
	if as.other != nil {
		if err := os.Chmod(string(dir), 0o711); err != nil {
			return nil, err
		}
	}
	major, err := dir.major()
	if err != nil {
		return nil, err
	}
	bin, err := findServer(ctx, cfg.Bin, major, as)
	if err != nil {
		return nil, err
	}
	pg := &postgres{dir: dir, bin: bin, as: as, throwaway: cfg.Throwaway}
	alive, err := pg.outlastPrevious(ctx)
	if err != nil {
		return nil, err
	}
	defer alive.Close()
	if major == 0 {
		if err := pg.initialize(ctx, alive); err != nil {
			return nil, err
		}
	}
	return pg, dir.makeSocket(as)
}

// major returns the PostgreSQL version that made the cluster, or 0 where there is no cluster.
func (f folder) major() (int, error) {
	if _, err := os.Lstat(f.path("data")); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	version, err := os.ReadFile(f.path("data", "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("%s is not a PostgreSQL cluster that this user can read: %w", f.path("data"), err)
	}
	return strconv.Atoi(string(bytes.TrimSpace(version)))
}

// initialize makes the cluster under another name first, so that data is whole or absent.
func (p *postgres) initialize(ctx context.Context, alive *os.File) error {
	const draft = "data.new"
	if err := os.RemoveAll(p.dir.path(draft)); err != nil {
		return err
	}
	if err := p.as.mkdir(p.dir.path(draft)); err != nil {
		return err
	}
	args := []string{"--pgdata", p.seen(p.dir.path(draft)), "--username", superuser, "--encoding", "UTF8",
		"--locale", locale, "--auth-local", "trust", "--auth-host", "reject"}
	if p.throwaway {
		args = append(args, "--no-sync")
	}
	if err := p.run(ctx, alive, "initdb", args...); err != nil {
		return err
	}
	return os.Rename(p.dir.path(draft), p.dir.path("data"))
}

// seen returns a path in the folder as PostgreSQL must name it. Another user may be unable
// to walk down to the folder (from /root, say), so it starts from a descriptor that it is handed.
func (p *postgres) seen(path string) string {
	if rest, inside := strings.CutPrefix(path, string(p.dir)+"/"); inside && p.as.other != nil && handedFolder != "" {
		return handedFolder + "/" + rest
	}
	return path
}

// run runs a program to its end, or until ctx ends, which asks it to shut down.
func (p *postgres) run(ctx context.Context, alive *os.File, program string, args ...string) error {
	// The parent-death signal follows the thread that started the child, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	handed, err := os.Open(string(p.dir))
	if err != nil {
		return err
	}
	defer handed.Close()
	log, err := os.Create(p.dir.path("postgres.log"))
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := p.as.command(ctx, filepath.Join(p.bin, program), args...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{handed, alive}
	if err := cmd.Start(); err != nil {
		return err
	}
	noted := os.WriteFile(alive.Name(), []byte(strconv.Itoa(cmd.Process.Pid)), 0o600)
	if err := errors.Join(cmd.Wait(), noted); err != nil {
		said, _ := os.ReadFile(log.Name()) // The failure is worth reporting without it too.
		return fmt.Errorf("%s: %w\n%s", cmd.Path, err, bytes.TrimSpace(said[max(0, len(said)-2000):]))
	}
	return nil
}

// outlastPrevious stops and waits for whatever still runs on the cluster, and returns alive.lock, locked.
func (p *postgres) outlastPrevious(ctx context.Context) (*os.File, error) {
	alive, err := os.OpenFile(p.dir.path("alive.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	previous := firstNumber(alive.Name())
	for asked := false; ; asked = true {
		err := syscall.Flock(int(alive.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			break
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			if !asked && previous > 0 {
				_ = syscall.Kill(previous, fastShutdown) // It may have ended, with only its children left.
			}
			err = sleep(ctx, poll)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("waiting for the previous PostgreSQL to end: %w", err), alive.Close())
		}
	}
	// PostgreSQL trusts these files while any process has that id, as one may after a reboot.
	// A file with another id is from a PostgreSQL that somebody started by hand, and stays.
	for _, file := range []string{p.dir.path("data", "postmaster.pid"), p.dir.path("run", ".s.PGSQL."+port+".lock")} {
		if previous > 0 && firstNumber(file) == previous {
			_ = os.Remove(file) // If it is in the way, PostgreSQL says so.
		}
	}
	return alive, nil
}

// firstNumber returns the process id that a lock file starts with, or 0.
func firstNumber(path string) int {
	text, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(text), "\n")
	number, _ := strconv.Atoi(line)
	return number
}

// serve runs the postmaster once.
func (p *postgres) serve(ctx context.Context) error {
	alive, err := p.outlastPrevious(ctx)
	if err != nil {
		return err
	}
	defer alive.Close()
	settings := []string{
		"listen_addresses=", "port=" + port, "unix_socket_directories=" + p.seen(p.dir.socket()),
		// Statements and the details of errors quote users' text.
		"log_min_error_statement=panic", "log_error_verbosity=terse", "log_min_messages=log", "log_checkpoints=off",
		// The defaults hold a fraction of a large project, and force a checkpoint every few seconds of drags in it.
		// Memory and disk are taken only as they are needed.
		"shared_buffers=512MB", "max_wal_size=4GB",
	}
	if p.throwaway {
		settings = append(settings, "fsync=off", "full_page_writes=off", "max_connections=400")
	}
	args := []string{"-D", p.seen(p.dir.path("data"))}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return p.run(ctx, alive, "postgres", args...)
}

// supervise starts the postmaster, waits until it accepts connections, and keeps it running until stop is called.
func (p *postgres) supervise(ctx context.Context) (stop func() error, err error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	starting, failed := context.WithCancelCause(ctx)
	defer failed(nil)
	ready, done := make(chan struct{}), make(chan error, 1)
	go func() {
		err := p.serve(life)
		failed(err)
		select {
		case <-ready:
		case <-life.Done():
		}
		for life.Err() == nil {
			slog.Error("the embedded PostgreSQL stopped; starting it again", "error", err)
			if err = sleep(life, time.Second); err == nil {
				err = p.serve(life)
			}
		}
		done <- err
	}()
	stop = func() error {
		end()
		if err := <-done; !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	}
	for probe := (&Cluster{socket: p.dir.socket()}); probe.ping(starting) != nil; {
		if err := sleep(starting, poll); err != nil {
			_ = stop() // err already says why.
			return nil, fmt.Errorf("cannot start the embedded PostgreSQL: %w", err)
		}
	}
	close(ready)
	return stop, nil
}
