package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/docket/docket/bench/load"
)

// process is a running server.
type process struct {
	address string
	pid     int
}

func freeAddress() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err) // Nothing can be measured without the loopback interface.
	}
	defer listener.Close()
	return listener.Addr().String()
}

// start runs a server until the rig closes, with its output in a log, and waits until it answers at a path.
// With no path, a refusal will do.
func (r *rig) start(ctx context.Context, name string, cmd *exec.Cmd, address, path string) (*process, error) {
	output, err := os.Create(r.path(name + ".log"))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // The log says why.
		close(ended)
	}()
	r.onClose(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(5*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		<-ended
	})
	for limit := time.After(2 * time.Minute); ; {
		var body []byte
		if body, err = (load.Endpoint{Address: address}).Do(ctx, load.Request{Method: http.MethodGet, Path: path}); err == nil || path == "" && body != nil {
			return &process{address, cmd.Process.Pid}, nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-ended:
		case <-limit:
		case <-ctx.Done():
		}
		return nil, fmt.Errorf("%s did not start (see %s): %w", name, output.Name(), err)
	}
}

// tool answers a program from conda-forge, which it installs in the cache folder the first time.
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

// resetPeak has Linux forget the process's highest use of memory. Elsewhere memory goes unmeasured.
func (p *process) resetPeak() {
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", p.pid), []byte("5"), 0)
}

// peakMB answers the highest resident memory. Of the pages that it shares, such as Node's code, a process counts its share.
func (p *process) peakMB() float64 {
	read := func(file, name string) (kilobytes float64) {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.pid, file))
		if match := regexp.MustCompile(`(?m)^` + name + `:\s*(\d+)`).FindSubmatch(text); match != nil {
			kilobytes, _ = strconv.ParseFloat(string(match[1]), 64)
		}
		return kilobytes
	}
	return (read("status", "VmHWM") - read("smaps_rollup", "Rss") + read("smaps_rollup", "Pss")) / 1024
}
