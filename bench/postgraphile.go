package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/tidwall/gjson"

	"github.com/docket/docket/bench/load"
)

const peerFolder = "bench/postgraphile"

// startPostGraphile runs a process for each core, on Docket's own database. Each has a port, so none has to share out connections.
func (r *rig) startPostGraphile(ctx context.Context) error {
	if r.peer != nil {
		return nil
	}
	node, err := r.tool(ctx, "node", "nodejs=24")
	if err != nil {
		return err
	}
	install := exec.CommandContext(ctx, "make", peerFolder+"/node_modules")
	install.Env = append(os.Environ(), "PATH="+filepath.Dir(node)+":"+os.Getenv("PATH"))
	if _, err := output(install); err != nil {
		return err
	}
	functions, err := os.ReadFile(peerFolder + "/peer.sql")
	if err != nil {
		return err
	}
	if err := execute(ctx, r.home().owner, string(functions)); err != nil {
		return err
	}
	var started []*process
	for n := range runtime.NumCPU() {
		address := freeAddress()
		cmd := exec.Command(node, peerFolder+"/server.js", address)
		cmd.Env = append(os.Environ(), "NODE_ENV=production", "GRAPHILE_ENV=production", "PGOPTIONS=-c search_path=docket -c jit=off",
			"DATABASE_URL="+r.url(r.home().database), "AUTH_SECRET="+r.secret)
		p, err := r.start(ctx, fmt.Sprint("postgraphile-", n), cmd, address, "/readyz")
		if err != nil {
			return err
		}
		started = append(started, p)
	}
	r.peer = started
	return nil
}

// sameData checks that two answers hold the same values in the same order, however they name and nest them.
func sameData(ctx context.Context, own load.Endpoint, ownRequest load.Request, peer load.Endpoint, peerRequest load.Request) error {
	want, err := own.Do(ctx, ownRequest)
	if err != nil {
		return err
	}
	got, err := peer.Do(ctx, peerRequest)
	if err != nil {
		return fmt.Errorf("the peer: %w", err)
	}
	return differ(leaves(gjson.GetBytes(want, "data")), leaves(gjson.GetBytes(got, "data")))
}

func differ(want, got []any) error {
	for n := range min(len(want), len(got)) {
		if want[n] != got[n] {
			return fmt.Errorf("value %d is %v from Docket and %v from the peer", n, want[n], got[n])
		}
	}
	if len(want) != len(got) || len(want) < 2 {
		return fmt.Errorf("there are %d values from Docket and %d from the peer", len(want), len(got))
	}
	return nil
}

func leaves(value gjson.Result) (all []any) {
	if value.Type != gjson.JSON {
		if instant, err := time.Parse(time.RFC3339, value.Str); err == nil {
			return []any{instant.UnixMilli()}
		}
		return []any{value.Value()}
	}
	for _, part := range value.ForEach {
		all = append(all, leaves(part)...)
	}
	return all
}
