package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/backup"
)

type backupCommand struct {
	File string `arg:"" help:"The file to write, or - for standard output."`

	server.Database `embed:""`
}

func (c *backupCommand) Run(ctx context.Context) error {
	return writeWhole(c.File, func(to *os.File) error {
		return c.Unopened(ctx, func(db backup.Database) error { return db.Save(ctx, to) })
	})
}

// writeWhole has save write to a file, or for - to standard output.
func writeWhole(path string, save func(*os.File) error) error {
	if path == "-" {
		return save(os.Stdout)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file; name one, or - for standard output", path)
	}
	// An earlier file of the same name stays until this one is whole.
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(save(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	fmt.Println("Wrote", path)
	return nil
}

type restoreCommand struct {
	File    *os.File `arg:"" help:"A file that docket backup wrote, or - for standard input."`
	Replace bool     `help:"Discard the Docket data that the database holds."`

	server.Database `embed:""`
}

func (c *restoreCommand) Run(ctx context.Context) error {
	defer c.File.Close()
	if err := c.Unopened(ctx, func(db backup.Database) error { return db.Restore(ctx, c.File, c.Replace) }); err != nil {
		return err
	}
	fmt.Println("Restored", c.File.Name())
	return nil
}
