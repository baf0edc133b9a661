package server

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/docket/docket/server/auth"
	"github.com/docket/docket/store"
)

// A sharedSecret must be the same on every server of one database. Where it is not set, it is generated into a file.
type sharedSecret struct{ setting, given, path string }

func (s sharedSecret) value() (string, error) {
	if s.given != "" {
		return s.given, nil
	}
	return auth.LoadSecret(s.path)
}

func (s sharedSecret) mismatch() error {
	return fmt.Errorf("%[1]s is not set, and this database is used with another secret than %[2]s holds or would get: "+
		"set %[1]s on every server, to the first server's secret or, if that is lost, to a new one from `openssl rand -hex 32`", s.setting, s.path)
}

// agreeOnSecrets refuses a server whose generated secret is not the one that its database is used with, as on
// a second server or in a container with no volume. The embedded database lives in one folder with its secrets.
func (s *Server) agreeOnSecrets(ctx context.Context) error {
	if s.cfg.DatabaseURL == "" {
		return nil
	}
	_, err := store.AcrossTenants(ctx, s.db, func(tx *store.Tx) (struct{}, error) {
		var refusal error
		if !s.cfg.AuthOIDCOnly {
			refusal = s.cfg.signingSecret(s.cfg.Folder).agree(ctx, tx)
		}
		return struct{}{}, errors.Join(refusal, s.agreeOnTrackerSecret(ctx, tx))
	})
	return err
}

// agreeOnTrackerSecret generates no secret for a database with credentials, which may be older than any fingerprint.
func (s *Server) agreeOnTrackerSecret(ctx context.Context, tx *store.Tx) error {
	secret := s.cfg.sealingSecret(s.cfg.Folder)
	if _, err := os.Stat(secret.path); secret.given == "" && errors.Is(err, fs.ErrNotExist) {
		sealed, err := store.Value[bool](ctx, tx, store.SQL("SELECT EXISTS (SELECT FROM tracker_credential)"))
		if err != nil {
			return err
		}
		if sealed {
			return secret.mismatch()
		}
	}
	return secret.agree(ctx, tx)
}

// agree records the secret's fingerprint. One that is set replaces the record, which is how a secret is rotated.
func (s sharedSecret) agree(ctx context.Context, tx *store.Tx) error {
	value, err := s.value()
	if err != nil {
		return err
	}
	fingerprint := hmac.New(sha256.New, []byte(value))
	fingerprint.Write([]byte("fingerprint of " + s.setting))
	agreed, err := store.Value[bool](ctx, tx, store.SQL(`INSERT INTO secret_fingerprint AS known VALUES (?, ?)
		ON CONFLICT (setting) DO UPDATE SET fingerprint = excluded.fingerprint WHERE ? OR known.fingerprint = excluded.fingerprint
		RETURNING true`, s.setting, fingerprint.Sum(nil), s.given != ""))
	if err == nil && !agreed {
		return s.mismatch()
	}
	return err
}
