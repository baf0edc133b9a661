package auth

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const minSecretBytes = 32

func checkSecret(secret string) error {
	if len(secret) < minSecretBytes {
		return fmt.Errorf("a shared secret needs at least %d bytes, and one has %d; `openssl rand -hex 32` makes one", minSecretBytes, len(secret))
	}
	return nil
}

// LoadSecret reads a secret from a file, which it first makes, with mode 0600, where there is none.
func LoadSecret(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := generate(path); err != nil {
			return "", fmt.Errorf("cannot keep a generated secret: %w", err)
		}
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return "", err
	}
	secret := strings.TrimSpace(string(text))
	if err := checkSecret(secret); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return secret, nil
}

// generate links a finished file into place: nobody reads half a secret, and of two racing processes the first wins.
func generate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".secret-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(rand.Text() + rand.Text() + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
