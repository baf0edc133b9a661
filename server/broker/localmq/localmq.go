//go:build unix

// Package localmq runs a private RabbitMQ from installed programs, for tests and demonstrations.
// It listens on loopback alone, and shares no name, port or file with any other broker on the machine.
package localmq

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// HowToInstall says how to get RabbitMQ.
const HowToInstall = "install rabbitmq-server with apt or from conda-forge, or rabbitmq with Homebrew"

// ErrNotInstalled means that no rabbitmq-server was found.
var ErrNotInstalled = errors.New("RabbitMQ is missing: " + HowToInstall)

// supervisor kills its whole process group when the broker exits or its own input closes. The input closes
// however this process ends, so nothing is left behind. Erlang would otherwise start epmd as a daemon.
const supervisor = `epmd & ("$0"; kill -s KILL 0) & read -r _; kill -s KILL 0`

const startTimeout = 2 * time.Minute

// Broker is one node. It can be killed and started again, with the same address and data.
type Broker struct {
	// URL is for AMQP clients.
	URL string

	dir     string
	scripts string
	env     []string
	input   io.Closer
	exited  chan struct{}
}

// New prepares a broker that keeps its files in dir. Settings are further lines of rabbitmq.conf.
func New(dir string, settings ...string) (*Broker, error) {
	server, scripts, err := find()
	if err != nil {
		return nil, err
	}
	ports, err := FreePorts(3)
	if err != nil {
		return nil, err
	}
	config := append([]string{fmt.Sprintf("listeners.tcp.1 = 127.0.0.1:%d", ports[0]), "log.console = true"}, settings...)
	for name, content := range map[string]string{"rabbitmq.conf": strings.Join(config, "\n"), "plugins": "[]."} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content+"\n"), 0o600); err != nil {
			return nil, err
		}
	}
	return &Broker{
		URL: fmt.Sprintf("amqp://guest:guest@127.0.0.1:%d/", ports[0]),
		dir: dir, scripts: scripts,
		env: []string{
			"HOME=" + dir,
			"LANG=C.UTF-8",
			"PATH=" + filepath.Dir(server) + ":" + os.Getenv("PATH"),
			"ERL_AFLAGS=-kernel inet_dist_use_interface {127,0,0,1}",
			"ERL_EPMD_ADDRESS=127.0.0.1",
			fmt.Sprint("ERL_EPMD_PORT=", ports[1]),
			fmt.Sprint("RABBITMQ_DIST_PORT=", ports[2]),
			"RABBITMQ_NODENAME=docket@localhost",
			"RABBITMQ_SCHEDULER_BIND_TYPE=u",
			"RABBITMQ_CONF_ENV_FILE=" + filepath.Join(dir, "env.conf"),
			"RABBITMQ_CONFIG_FILE=" + filepath.Join(dir, "rabbitmq.conf"),
			"RABBITMQ_ADVANCED_CONFIG_FILE=" + filepath.Join(dir, "advanced.config"),
			"RABBITMQ_ENABLED_PLUGINS_FILE=" + filepath.Join(dir, "plugins"),
			"RABBITMQ_MNESIA_BASE=" + filepath.Join(dir, "data"),
			"RABBITMQ_LOG_BASE=" + filepath.Join(dir, "log"),
		},
	}, nil
}

// find returns the installed rabbitmq-server and the folder of the real scripts. Debian's and conda's
// commands link to a wrapper beside them, which changes to the installation's own user or folders.
func find() (server, scripts string, err error) {
	for _, name := range []string{"rabbitmq-server", "/usr/lib/rabbitmq/bin/rabbitmq-server"} {
		if server, err = exec.LookPath(name); err == nil {
			target, err := filepath.EvalSymlinks(server)
			return server, filepath.Dir(target), err
		}
	}
	return "", "", ErrNotInstalled
}

// FreePorts returns n different loopback ports that nothing listens on.
func FreePorts(n int) ([]int, error) {
	ports := make([]int, n)
	for i := range ports {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }()
		ports[i] = int(listener.Addr().(*net.TCPAddr).AddrPort().Port())
	}
	return ports, nil
}

// Start returns once the broker takes connections. ctx bounds the wait, not the broker's life.
func (b *Broker) Start(ctx context.Context) error {
	logPath := filepath.Join(b.dir, "console.log")
	console, err := os.Create(logPath)
	if err != nil {
		return err
	}
	defer func() { _ = console.Close() }()

	cmd := exec.CommandContext(context.WithoutCancel(ctx), "sh", "-c", supervisor, filepath.Join(b.scripts, "rabbitmq-server"))
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = b.dir, b.env, console, console
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	b.input, b.exited = input, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()

	if err := b.await(ctx); err != nil {
		b.Kill()
		output, _ := os.ReadFile(logPath)
		return fmt.Errorf("start RabbitMQ: %w\n%s", err, output)
	}
	return nil
}

func (b *Broker) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		if conn, err := amqp.Dial(b.URL); err == nil {
			return conn.Close()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-b.exited:
			return errors.New("it exited")
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Kill ends the broker as a crash would, with SIGKILL.
func (b *Broker) Kill() {
	if b.input != nil {
		_ = b.input.Close()
		<-b.exited
	}
}

// Control runs rabbitmqctl against this broker.
func (b *Broker) Control(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, filepath.Join(b.scripts, "rabbitmqctl"), args...)
	cmd.Dir, cmd.Env = b.dir, b.env
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("rabbitmqctl: %w\n%s", err, output)
	}
	return nil
}
