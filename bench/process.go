package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/docket/docket/bench/load"
)

// process is a program that the rig has started.
type process struct {
	*os.Process
	// profiles is where a Docket serves them.
	address, profiles string
	log               string
	// err is set once ended is closed.
	ended chan struct{}
	err   error
}

func freeAddress() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err) // Nothing can be measured without the loopback interface.
	}
	defer listener.Close()
	return listener.Addr().String()
}

// launch runs a program until the rig closes, with its output in a log.
func (r *rig) launch(name string, cmd *exec.Cmd) (*process, error) {
	output, err := os.Create(r.path(name + ".log"))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{Process: cmd.Process, log: output.Name(), ended: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.ended)
	}()
	r.onClose(p.stop)
	return p, nil
}

func (p *process) stop() {
	_ = p.Signal(syscall.SIGTERM) // It may have ended already.
	defer time.AfterFunc(5*time.Second, func() { _ = p.Kill() }).Stop()
	<-p.ended
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// start launches a server, and waits until it responds at a path. With no path, a refusal will do.
func (r *rig) start(ctx context.Context, name string, cmd *exec.Cmd, address, path string) (*process, error) {
	p, err := r.launch(name, cmd)
	if err != nil {
		return nil, err
	}
	p.address = address
	for limit := time.After(2 * time.Minute); ; {
		var body []byte
		if body, err = (load.Endpoint{Address: address}).Do(ctx, load.Request{Method: http.MethodGet, Path: path}); err == nil || path == "" && body != nil {
			return p, nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-p.ended:
		case <-limit:
		case <-ctx.Done():
		}
		return nil, fmt.Errorf("%s did not start (see %s): %w", name, p.log, err)
	}
}

// tool returns a program from conda-forge, which it installs in the cache folder the first time.
func (r *rig) tool(ctx context.Context, program, spec string) (string, error) {
	path := r.path(program, "bin", program)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if _, err := output(exec.CommandContext(ctx, "micromamba", "create", "--quiet", "--yes", "--prefix", r.path(program), "-c", "conda-forge", spec)); err != nil {
		return "", fmt.Errorf("install micromamba, link %s to %s, or leave the peer out with --peers: %w", path, spec, err)
	}
	return path, nil
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", cmd.Args[0], err, out[:min(len(out), 1000)])
	}
	return string(out), nil
}
